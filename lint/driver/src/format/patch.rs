//! The repairs as one patch.

use std::io::{self, Write};

use super::{Checked, Printer};

pub struct Patch;

impl Printer for Patch {
    fn file(&mut self, checked: &Checked, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&checked.patch)
    }
}
