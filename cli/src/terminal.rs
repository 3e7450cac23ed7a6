//! Progress on standard error, and lines printed around it.

use std::{
    io::{self, Write},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use canonball_fuzzer::Tally;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use tracing::Level;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::arguments::fleet::{Log, LogFormat};

const REDRAW: Duration = Duration::from_millis(250);
/// Where there is no terminal to redraw, progress is a line this often.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// To standard output, in one write, so that a reader of the first line alone cannot break it.
pub(crate) fn print_beside(bar: &ProgressBar, text: &str) -> io::Result<()> {
    bar.suspend(|| io::stdout().write_all(format!("{text}\n").as_bytes()))
}

/// The log of a process that nobody watches.
pub(crate) fn log_as_service(Log { log_format, log_level }: &Log) -> Result<()> {
    let (lines, ours) = (
        tracing_subscriber::fmt::layer().with_writer(io::stderr),
        Targets::new().with_target("canonball", *log_level),
    );
    let registry = tracing_subscriber::registry().with(ours);
    Ok(match log_format {
        LogFormat::Text => registry.with(lines.with_target(false)).try_init(),
        LogFormat::Json => registry.with(lines.json().flatten_event(true)).try_init(),
    }?)
}

#[derive(Clone)]
pub(crate) struct Terminal(ProgressBar);

impl Terminal {
    /// Takes over the log, so that it does not run into the progress line.
    pub(crate) fn new() -> Result<Self> {
        let style = ProgressStyle::with_template("{spinner} {elapsed_precise} {wide_msg}")?;
        let terminal = Self(ProgressBar::new_spinner().with_style(style));
        let writer = terminal.clone();
        let log =
            tracing_subscriber::fmt::layer().without_time().with_target(false).with_level(false);
        let ours = Targets::new().with_target("canonball", Level::INFO);
        tracing_subscriber::registry()
            .with(log.with_writer(move || writer.clone()))
            .with(ours)
            .try_init()?;
        Ok(terminal)
    }

    pub(crate) fn print(&self, text: &str) -> io::Result<()> {
        print_beside(&self.0, text)
    }

    /// Runs a campaign to its end, showing how far it has got. `findings` counts them so far.
    pub(crate) fn watch(
        &self,
        campaign: impl FnOnce(&Mutex<Tally>) -> Result<()> + Send,
        findings: impl Fn() -> Option<u64>,
    ) -> Result<Tally> {
        let (tally, started) = (Mutex::new(Tally::default()), Instant::now());
        let interval = if self.0.is_hidden() { LOG_INTERVAL } else { REDRAW };
        let (done, result) = mpsc::channel();
        let result = thread::scope(|scope| {
            let tally = &tally;
            scope.spawn(move || done.send(campaign(tally)));
            loop {
                match result.recv_timeout(interval) {
                    Err(RecvTimeoutError::Timeout) => {
                        let tally = tally.lock().clone();
                        self.show(&tally, started.elapsed(), findings());
                    }
                    finished => return finished,
                }
            }
        });
        self.0.finish_and_clear();
        result??;
        Ok(tally.into_inner())
    }

    fn show(&self, tally: &Tally, elapsed: Duration, findings: Option<u64>) {
        let commonest = tally.skipped.iter().max_by_key(|(_, count)| **count);
        let line = format!(
            "{} programs, {} per second, corpus {}, findings {}, skipped {}{}",
            HumanCount(tally.programs),
            HumanCount((tally.programs as f64 / elapsed.as_secs_f64()) as u64),
            HumanCount(tally.corpus),
            findings.map_or_else(|| "unknown".to_owned(), |count| count.to_string()),
            HumanCount(tally.skipped.values().sum()),
            commonest.map(|(reason, _)| format!(" (most often: {reason})")).unwrap_or_default(),
        );
        if self.0.is_hidden() {
            tracing::info!("{} s: {line}", elapsed.as_secs());
        } else {
            self.0.set_message(line);
            self.0.tick();
        }
    }
}

impl Write for Terminal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.suspend(|| io::stderr().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
