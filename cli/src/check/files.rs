//! Works on several files at once, and reports them in their order.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
};

use anyhow::Result;
use canonball_inspect::Progress;
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use crate::output::printable;

/// Of a file's share of the progress bar.
const STEPS: u64 = 1 << 20;

pub(super) fn progress_bar(files: usize) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {eta:>4} {wide_msg}")?;
    Ok(ProgressBar::new(files as u64 * STEPS).with_style(style))
}

struct FileProgress<'a> {
    bar: &'a ProgressBar,
    /// The steps that the file has taken, and those that each chunk of the present route is worth.
    steps: Mutex<(f64, f64)>,
}

impl FileProgress<'_> {
    fn take(&self, steps: f64) {
        let (taken, _) = &mut *self.steps.lock();
        let before = std::mem::replace(taken, (*taken + steps).min(STEPS as f64));
        self.bar.inc(*taken as u64 - before as u64);
    }
}

impl Progress for FileProgress<'_> {
    fn expect(&self, chunks: u64, routes: usize) {
        self.steps.lock().1 = STEPS as f64 / routes as f64 / chunks.max(1) as f64;
    }

    fn advance(&self, chunks: u64) {
        let each = self.steps.lock().1;
        self.take(each * chunks as f64);
    }
}

/// These threads mostly wait for tools, and hand the judging to rayon's. They end once `report` fails.
pub(super) fn in_order<T: Send>(
    paths: &[PathBuf],
    bar: &ProgressBar,
    work: impl Fn(&Path, &dyn Progress) -> T + Sync,
    mut report: impl FnMut(&Path, T) -> Result<()>,
) -> Result<()> {
    let (next, work) = (&AtomicUsize::new(0), &work);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in vec![sender; rayon::current_num_threads().min(paths.len())] {
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            scope.spawn(move || {
                numbers.map_while(|number| Some((number, paths.get(number)?))).try_for_each(
                    |(number, path)| {
                        let progress = FileProgress { bar, steps: Mutex::default() };
                        bar.set_message(printable(&path.display().to_string()));
                        let done = work(path, &progress);
                        progress.take(STEPS as f64);
                        sender.send((number, done)).ok()
                    },
                )
            });
        }
        let (mut waiting, mut reported) = (BTreeMap::new(), 0);
        for (number, done) in receiver {
            waiting.insert(number, done);
            while let Some(done) = waiting.remove(&reported) {
                report(&paths[reported], done)?;
                reported += 1;
            }
        }
        Ok(())
    })
}
