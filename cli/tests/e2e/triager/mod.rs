//! A triager at work in Chromium, on a phone, a tablet and a laptop.

mod colleagues;
mod desk;
mod filing;
mod queue;
mod reading;
