//! Versions: their order, and ranges of them.

use std::{cmp::Ordering, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A labelled build comes after the release that it was made from.
pub fn release_order(version: &str) -> (Vec<u32>, bool) {
    let numbers = version.split(|c: char| !c.is_ascii_digit()).map_while(|part| part.parse().ok());
    (numbers.collect(), version.contains('+'))
}

/// `19` and `19.1` name 19.1.7, and `1` does not. A label names its build.
pub fn has_version(version: &str, wanted: &str) -> bool {
    version.strip_prefix(wanted).is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
        || version.split_once('+').is_some_and(|(_, label)| label.eq_ignore_ascii_case(wanted))
}

/// `19..22`, `19..`, `..22`, `..` or `19`. Both ends are included, and `22` takes in 22.1.8.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Versions {
    /// An open end has no numbers.
    first: Vec<u32>,
    last: Vec<u32>,
}

impl Versions {
    pub fn contains(&self, version: &str) -> bool {
        self.contains_numbers(&release_order(version).0)
    }

    pub fn contains_numbers(&self, version: &[u32]) -> bool {
        compare(version, &self.first).is_ge() && compare(version, &self.last).is_le()
    }
}

fn compare(version: &[u32], end: &[u32]) -> Ordering {
    version.iter().take(end.len()).cmp(end)
}

impl FromStr for Versions {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = |end: &str| match end.trim() {
            "" => Ok(Vec::new()),
            end => end.splitn(4, '.').map(str::parse).collect(),
        };
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        match (numbers(first), numbers(last)) {
            (Ok(first), Ok(last)) if compare(&first, &last).is_le() && !text.trim().is_empty() => {
                Ok(Self { first, last })
            }
            _ => Err(
                "a range of versions is written as 19..22, 19.., ..22 or 19, with the older first",
            ),
        }
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, last] = [&self.first, &self.last].map(|end| itertools::join(end, "."));
        write!(f, "{first}..{last}")
    }
}

impl TryFrom<String> for Versions {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Versions> for String {
    fn from(versions: Versions) -> Self {
        versions.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_end_takes_in_all_that_it_is_a_prefix_of() {
        let within = |range: &str| {
            let range: Versions = range.parse().unwrap();
            assert_eq!(range.to_string().parse(), Ok(range.clone()));
            ["9.0", "19.1.7", "19.10.0", "22.1.8+mine", "23.0.0"]
                .map(|version| u8::from(range.contains(version)))
        };
        assert_eq!(within("19..22"), [0, 1, 1, 1, 0]);
        assert_eq!(within(" 19.2 .. "), [0, 0, 1, 1, 1]);
        assert_eq!(within("..19.1"), [1, 1, 0, 0, 0]);
        assert_eq!(within("19"), [0, 1, 1, 0, 0]);
        assert_eq!(within(".."), [1; 5]);
        assert!(
            ["", "22..19", "19-22", "19...22", "new"]
                .iter()
                .all(|text| text.parse::<Versions>().is_err())
        );
    }
}
