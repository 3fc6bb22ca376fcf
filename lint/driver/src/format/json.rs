//! One JSON array with an object for each finding, written as the files come in.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{self, Write};
use std::sync::Arc;

use serde_json::to_string as quoted;

use super::{Checked, Printer};

#[derive(Default)]
pub struct Json {
    has_begun: bool,
}

impl Printer for Json {
    fn file(&mut self, checked: &Checked, out: &mut dyn Write) -> io::Result<()> {
        let path = quoted(&checked.path.to_string_lossy())?;
        // All but the position is shared by a fault's repeats, so it is escaped once.
        let mut surroundings = HashMap::new();
        for finding in &checked.findings {
            let diagnosis = &finding.diagnosis;
            let (before, after) = match surroundings.entry(Arc::as_ptr(diagnosis)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert((
                    format!(
                        r#""rule":"{}","severity":"{}","path":{path}"#,
                        diagnosis.rule.name(),
                        diagnosis.severity.name()
                    ),
                    format!(
                        r#""message":{},"fixable":{}"#,
                        quoted(&diagnosis.message)?,
                        diagnosis.is_fixable()
                    ),
                )),
            };
            let separator = if std::mem::replace(&mut self.has_begun, true) {
                ','
            } else {
                '['
            };
            let (line, column) = (finding.position.line, finding.position.column);
            write!(
                out,
                "{separator}\n{{{before},\"line\":{line},\"column\":{column},{after}}}"
            )?;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", if self.has_begun { "\n]" } else { "[]" })
    }
}
