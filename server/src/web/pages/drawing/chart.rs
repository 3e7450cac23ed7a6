//! A bar chart, for a template to write as SVG.

/// Of the tallest bar, in the drawing's units. A period is 10 wide.
const HEIGHT: u64 = 100;

pub(crate) struct Chart {
    pub(crate) title: &'static str,
    pub(crate) total: String,
    pub(crate) peak: String,
    pub(crate) bars: Vec<Bar>,
}

pub(crate) struct Bar {
    pub(crate) label: String,
    pub(crate) value: u64,
    pub(crate) height: u64,
}

fn brief(number: u64) -> String {
    let unit =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|&(size, _)| number as f64 >= size);
    unit.map_or(number.to_string(), |(size, prefix)| {
        format!("{:.1} {prefix}", number as f64 / size)
    })
}

impl Chart {
    pub(crate) fn new(
        title: &'static str,
        labels: &[String],
        values: impl Iterator<Item = u64> + Clone,
    ) -> Self {
        let peak = values.clone().max().unwrap_or(0);
        let bar = |(label, value): (&String, u64)| Bar {
            label: label.clone(),
            value,
            height: (value * HEIGHT).div_ceil(peak.max(1)),
        };
        Self {
            title,
            total: brief(values.clone().sum()),
            peak: brief(peak),
            bars: labels.iter().zip(values).map(bar).collect(),
        }
    }
}
