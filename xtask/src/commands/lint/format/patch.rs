//! The repairs as one patch.

use std::io::{self, Write};

use gemmsmith_lint::Edits;

use super::{Checked, Printer};
use crate::files;

pub struct Patch;

impl Printer for Patch {
    fn file(&mut self, checked: &Checked, out: &mut dyn Write) -> io::Result<()> {
        let edits = Edits::of(&checked.findings);
        if edits.count() == 0 {
            return Ok(());
        }
        let path = files::shorten(checked.path.clone());
        let relative = path.strip_prefix("/").unwrap_or(&path);
        out.write_all(&edits.patch(relative.as_os_str().as_encoded_bytes(), &checked.bytes))
    }
}
