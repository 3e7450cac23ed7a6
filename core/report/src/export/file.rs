//! One file of a reproducer.

#[derive(Clone)]
pub struct ReproducerFile {
    pub name: String,
    pub contents: Vec<u8>,
    pub executable: bool,
}

impl ReproducerFile {
    pub(super) fn new(name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), contents: contents.into(), executable: false }
    }

    pub(super) fn script(text: String) -> Self {
        Self { executable: true, ..Self::new("reproduce.sh", text) }
    }
}
