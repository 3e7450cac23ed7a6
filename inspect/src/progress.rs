//! How far a long examination has got.

/// Counts the chunks of inputs of the file that is being checked.
pub trait Progress: Sync {
    /// For the next of so many `routes`.
    fn expect(&self, chunks: u64, routes: usize);
    fn advance(&self, chunks: u64);
}
