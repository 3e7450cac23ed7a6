//! Messages on the socket to a child process. Each frame is its length and its bytes.

use std::io::{self, ErrorKind, Read, Write};

use super::MOST_OUTPUT;

pub(crate) fn send(socket: &mut impl Write, frames: &[&[u8]]) -> io::Result<()> {
    // One write wakes the reader once.
    let mut message = Vec::new();
    for frame in frames {
        message.extend((frame.len() as u32).to_le_bytes());
        message.extend(*frame);
    }
    socket.write_all(&message)
}

pub(crate) fn receive(socket: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    socket.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    if length >> 20 > MOST_OUTPUT {
        return Err(ErrorKind::FileTooLarge.into());
    }
    let mut frame = vec![0; length as usize];
    socket.read_exact(&mut frame).map(|()| frame)
}
