//! What `slim` prints: the sizes, what was proved, and what other problems now get.

use std::io::{self, Write};

use gemmsmith_library::copy::{Amount, Beside, Kept, Sizes};
use gemmsmith_schema::Format;
use gemmsmith_schema::wire::DataType;
use gemmsmith_text::{count, grouped};
use gemmsmith_xtask_problems::{Library, type_name};

pub struct Report {
    runtime: Format,
    whole: Sizes,
    of_chips: Sizes,
    kept: Vec<String>,
    others: Vec<String>,
}

impl Report {
    /// `of_chips` are the sizes once the other chips are gone.
    pub fn new(runtime: Format, whole: Sizes, of_chips: Sizes) -> Self {
        Self {
            runtime,
            whole,
            of_chips,
            kept: Vec::new(),
            others: Vec::new(),
        }
    }

    pub fn types(&mut self, types: &[DataType], probes: usize) {
        let names = Vec::from_iter(types.iter().map(|&each| type_name(each))).join(", ");
        self.kept.push(format!(
            "Problems with A and B of {names} keep all their tables and kernels; {} of every such kind get the same as before.",
            count(probes, "sample")
        ));
        self.others
            .push(format!("Other types {}.", self.without_solution()));
    }

    pub fn workload(&mut self, target: &str, units: u32, problems: usize, kept: &Kept) {
        self.kept.push(format!(
            "On {target} with {}, the workload has {} and needs {}. Each problem gets the same kernel as before.",
            count(units, "unit"),
            count(problems, "problem"),
            count(kept.solutions, "solution")
        ));
        if kept.uncertain > 0 {
            self.kept.push(format!(
                "For {} the runtime chooses by its scan or its model of the GPU, so all candidates are kept. Its scan may pick another of them in any run.",
                count(kept.uncertain, "problem")
            ));
        }
        let Beside { same, other, none } = kept.beside;
        self.others.push(format!(
            "Other sizes on {target} get a kept kernel if one accepts them, however badly it fits. With N one greater \
             or doubled, {same} get the same as before, {other} another, and {none} none."
        ));
        let rest = format!(
            "What no kept kernel accepts, as of other types, transposes or epilogues, or on another count of units, will {}.",
            self.without_solution()
        );
        self.others.retain(|line| *line != rest);
        self.others.push(rest);
    }

    pub fn chips(&mut self, targets: &[String], dropped: &[String]) {
        if self.kept.is_empty() {
            self.kept.push(format!(
                "Every problem on {} keeps all its tables, indices and kernels.",
                targets.join(", ")
            ));
        }
        if !dropped.is_empty() {
            let host = self.runtime.host;
            let consequence = host.map_or("the runtime finds no library", |it| it.without_library);
            self.others
                .push(format!("On {}, {consequence}.", dropped.join(", ")));
        }
    }

    fn without_solution(&self) -> &'static str {
        match Library::of(self.runtime) {
            Library::Hipblaslt => "get no solution from hipBLASLt's heuristic",
            Library::Rocblas => "fail with rocblas_status_not_implemented",
        }
    }

    pub fn print(&self, after: Sizes) -> io::Result<()> {
        let mut columns = vec![("Before", self.whole)];
        if ![self.whole, after].contains(&self.of_chips) {
            columns.push(("Of the kept chips", self.of_chips));
        }
        columns.push(("After", after));
        let mut out = io::stdout().lock();
        let mut row = |name: &str, cell: &dyn Fn(&(&str, Sizes)) -> String| {
            let cells = String::from_iter(columns.iter().map(|it| format!("{:>27}", cell(it))));
            writeln!(out, "{name:12}{cells}")
        };
        row("", &|(title, _)| (*title).to_owned())?;
        row(".dat files", &|(_, sizes)| amount(sizes.libraries))?;
        row("Code objects", &|(_, sizes)| amount(sizes.code_objects))?;
        row("All", &|(_, sizes)| amount(sizes.all))?;
        writeln!(out)?;
        (self.kept.iter().chain(&self.others)).try_for_each(|line| writeln!(out, "{line}"))
    }
}

fn amount(Amount { files, bytes }: Amount) -> String {
    let hundredths = bytes.div_ceil(10_000);
    let megabytes = format!("{}.{:02}", grouped(hundredths / 100), hundredths % 100);
    format!("{megabytes} MB, {:>11}", count(files, "file"))
}
