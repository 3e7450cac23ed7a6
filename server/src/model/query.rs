//! A query for findings, read from a URL.

use std::{collections::BTreeMap, fmt};

use canonball_protocol::FILTERS;
use chrono::{DateTime, NaiveDate, NaiveTime, Utc};
use itertools::Itertools;
use strum::VariantArray;

use super::{
    facet::Facet, paging::Cursor, search_keys::RegressionRange, text::searchable,
    triage::TriageStatus,
};

const DEFAULT_LIMIT: usize = 100;
const MAX_LIMIT: usize = 500;
const MAX_TEXT_BYTES: usize = 200;
const MAX_QUERY_BYTES: usize = 8192;

#[derive(Clone, Copy, Default, PartialEq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Order {
    Severity,
    #[default]
    Oldest,
    Newest,
    LastSeen,
    Sightings,
    Size,
}

/// A finding matches if it has any of the chosen values of each facet, and meets all the other conditions.
#[derive(Default)]
pub(crate) struct FindingQuery {
    pub(crate) facets: BTreeMap<Facet, Vec<String>>,
    pub(crate) ids: Vec<i64>,
    pub(crate) regressed: Option<RegressionRange>,
    pub(crate) since: Option<DateTime<Utc>>,
    pub(crate) until: Option<DateTime<Utc>>,
    pub(crate) words: Vec<String>,
    pub(crate) order: Order,
    pub(crate) after: Option<Cursor>,
    pub(crate) limit: usize,
}

fn one_of(values: impl IntoIterator<Item = impl fmt::Display>) -> String {
    format!("use one of {}", values.into_iter().join(", "))
}

/// A date without a time means the given `time` of that day, in UTC.
fn moment(text: &str, time: NaiveTime) -> Result<DateTime<Utc>, &'static str> {
    let day = text.parse().map(|day: NaiveDate| day.and_time(time).and_utc());
    // Postgres cannot hold the earliest dates that chrono can, and no finding is that old.
    day.or_else(|_| text.parse())
        .map(|moment| moment.max(DateTime::UNIX_EPOCH))
        .map_err(|_| "write a day as 2026-12-01, or a time as 2026-12-01T08:00:00Z")
}

/// What stands between double quotes is one phrase.
fn words_and_phrases(text: &str) -> Vec<String> {
    let parts = text.split(['"', '“', '”']).enumerate().flat_map(|(at, part)| {
        let mut words = part.split_whitespace().map(|word| word.replace('`', ""));
        if at % 2 == 1 { vec![words.join(" ")] } else { words.collect() }
    });
    parts.filter(|part| !part.is_empty()).collect()
}

impl FindingQuery {
    /// An error names the filter and the values that it accepts.
    pub(crate) fn parse(query: &str) -> Result<Self, String> {
        if query.len() > MAX_QUERY_BYTES {
            return Err(format!("a query is at most {MAX_QUERY_BYTES} bytes"));
        }
        let mut parsed = Self { limit: DEFAULT_LIMIT, ..Self::default() };
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            let mut names = FILTERS.iter().map(|filter| filter.name).chain(["limit", "cursor"]);
            if !names.clone().contains(&*name) {
                return Err(format!(
                    "there is no filter {name:?}; use one of {}",
                    names.join(", ")
                ));
            }
            // A form sends its empty fields too.
            if !value.trim().is_empty() {
                parsed
                    .set(&name, &searchable(value.trim()))
                    .map_err(|remedy| format!("{name} cannot be {value:?}; {remedy}"))?;
            }
        }
        Ok(parsed)
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let mut parts = value.split(',').map(str::trim).filter(|part| !part.is_empty());
        match name {
            _ if let Ok(facet) = name.parse() => {
                parts.try_for_each(|part| self.choose(facet, part))?
            }
            "id" => self.ids.extend(
                parts
                    .map(str::parse::<i64>)
                    .collect::<Result<Vec<_>, _>>()
                    .map_err(|_| "write numbers, with commas between")?,
            ),
            "regressed" => self.regressed = Some(value.parse()?),
            "since" => self.since = Some(moment(value, NaiveTime::MIN)?),
            "until" => {
                self.until = Some(moment(value, NaiveTime::MIN - chrono::Duration::nanoseconds(1))?)
            }
            "q" => {
                self.words.extend(words_and_phrases(value));
                if self.words.iter().map(String::len).sum::<usize>() > MAX_TEXT_BYTES {
                    return Err(format!("it is at most {MAX_TEXT_BYTES} bytes"));
                }
            }
            "sort" => self.order = value.parse().map_err(|_| one_of(Order::VARIANTS))?,
            "limit" => {
                let limit = value.parse().ok().filter(|limit| (1..=MAX_LIMIT).contains(limit));
                self.limit = limit.ok_or(format!("it is from 1 to {MAX_LIMIT}"))?;
            }
            _ => self.after = Some(value.parse()?),
        }
        Ok(())
    }

    fn choose(&mut self, facet: Facet, value: &str) -> Result<(), String> {
        let chosen = self.facets.entry(facet).or_default();
        match facet.possible_values() {
            _ if (facet, value) == (Facet::Status, "open") => {
                chosen.extend(TriageStatus::OPEN.map(|status| status.to_string()))
            }
            Some(possible) if !possible.iter().any(|known| known.eq_ignore_ascii_case(value)) => {
                return Err(one_of(possible));
            }
            _ => chosen.push(value.to_owned()),
        }
        Ok(())
    }
}
