//! A line for each finding, as compilers write them and editors read them.

use std::io::{self, Write};

use super::{Checked, Printer, printable};

pub struct Concise;

impl Printer for Concise {
    fn file(&mut self, checked: &Checked, out: &mut dyn Write) -> io::Result<()> {
        let path = printable(&checked.path);
        checked.findings.iter().try_for_each(|finding| {
            let (at, diagnosis) = (finding.position, &finding.diagnosis);
            let (severity, rule) = (diagnosis.severity.name(), diagnosis.rule.name());
            writeln!(
                out,
                "{path}:{}:{}: {severity}[{rule}]: {}",
                at.line, at.column, diagnosis.message
            )
        })
    }
}
