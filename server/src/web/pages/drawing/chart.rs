//! A bar chart, for a template to write as SVG.

use crate::store::Activity;

/// The height of the tallest bar, in the drawing's units. A period is 10 wide.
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
    /// Of one `measure` of each period. A bar's label is the start of its period, in the `time_format`.
    pub(crate) fn new(
        title: &'static str,
        periods: &[Activity],
        time_format: &str,
        measure: fn(&Activity) -> i64,
    ) -> Self {
        let values = periods.iter().map(|period| measure(period) as u64);
        let peak = values.clone().max().unwrap_or(0);
        let bar = |(period, value): (&Activity, u64)| Bar {
            label: period.since.format(time_format).to_string(),
            value,
            height: (value * HEIGHT).div_ceil(peak.max(1)),
        };
        let bars = periods.iter().zip(values.clone()).map(bar).collect();
        Self { title, total: brief(values.sum()), peak: brief(peak), bars }
    }
}
