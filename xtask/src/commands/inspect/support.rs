//! What the masters of an installed library support, as a table and as records.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gemmsmith_library::Error;
use gemmsmith_library::catalog::support::{Column, Level, Questions, Support};
use gemmsmith_library::catalog::{Chip, ProblemKind, Survey};
use gemmsmith_library::installed::name;
use gemmsmith_library::select::Selector;
use gemmsmith_text::printable;
use gemmsmith_xtask_problems::type_name;
use serde::Serialize;

use super::Args;
use crate::kind_names;

/// The most GPUs side by side.
const MAX_COLUMNS: usize = 12;

/// By the folder of each library, below the one that was named.
#[derive(Default)]
pub struct Tables(BTreeMap<PathBuf, Vec<Gpu>>);

struct Gpu {
    master: PathBuf,
    chip: Chip,
    column: Column,
}

#[derive(Serialize)]
pub struct Record<'r> {
    master: String,
    architecture: &'r str,
    compute_units: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chip_id: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    apu: bool,
    a_type: &'static str,
    b_type: &'static str,
    c_type: &'static str,
    d_type: &'static str,
    compute_input_types: [&'static str; 2],
    compute_type: &'static str,
    features: &'r [String],
    transposes: BTreeMap<&'static str, &'static str>,
    /// The transposes of which some sizes fare worse, and how.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    some_sizes: BTreeMap<&'static str, &'static str>,
}

impl Tables {
    /// What cannot be loaded is only warned of, since `inspect` does not judge.
    pub fn of(masters: &[PathBuf], root: &Path, args: &Args) -> anyhow::Result<Self> {
        let open = |master: &PathBuf| {
            let selector = Selector::open(master)?;
            let architecture = name::architecture(name::stem(master)).unwrap_or("any");
            Ok((master.clone(), Survey::of(&selector, architecture)))
        };
        let mut questions: BTreeMap<_, Questions> = BTreeMap::new();
        let mut surveyed = Vec::new();
        args.jobs
            .in_order(masters, open, |opened: Result<_, Error>| {
                match opened {
                    Ok((master, survey)) => {
                        survey.faults.iter().for_each(warn);
                        questions
                            .entry(library_of(&master))
                            .or_default()
                            .add(&survey);
                        surveyed.push((master, survey.chips));
                    }
                    Err(fault) => warn(&fault),
                }
                Ok(())
            })?;
        let ask = |(master, chips): &(PathBuf, Vec<Chip>)| {
            let library = library_of(master);
            let columns = questions[&library].put_to(&mut Selector::open(master)?, chips);
            let wanted = chips
                .iter()
                .zip(columns)
                .filter(|(chip, _)| is_wanted(chip, chips, args));
            let gpus = wanted.map(|(chip, column)| Gpu {
                master: master.strip_prefix(root).unwrap_or(master).to_owned(),
                chip: chip.clone(),
                column,
            });
            let place = library.strip_prefix(root).unwrap_or(Path::new(""));
            Ok::<_, Error>((place.to_owned(), Vec::from_iter(gpus)))
        };
        let mut tables = Self::default();
        args.jobs.in_order(&surveyed, ask, |answers| {
            let (library, gpus) = answers?;
            tables.0.entry(library).or_default().extend(gpus);
            Ok(())
        })?;
        tables.0.retain(|_, gpus| !gpus.is_empty());
        for gpus in tables.0.values_mut() {
            gpus.sort_by_key(|gpu| (gpu.chip.architecture.len(), gpu.chip.clone()));
        }
        Ok(tables)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn records(&self) -> Vec<Record<'_>> {
        let gpus = self.0.values().flatten();
        gpus.flat_map(|gpu| gpu.column.keys().map(|kind| gpu.record(kind)))
            .collect()
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        for (library, gpus) in &self.0 {
            if !library.as_os_str().is_empty() {
                writeln!(out, "\nIn {}:", printable(&library.to_string_lossy()))?;
            }
            let blocks = gpus.len().div_ceil(MAX_COLUMNS);
            for block in gpus.chunks(gpus.len().div_ceil(blocks)) {
                writeln!(out)?;
                write_aligned(&lines(block), out)?;
            }
        }
        if self.is_empty() {
            return Ok(());
        }
        let gpus = self.0.values().flatten();
        let cells = gpus.flat_map(|gpu| gpu.column.values().flat_map(BTreeMap::values));
        writeln!(out, "\nA cell has a sign for each of NN, NT, TN and TT:")?;
        for (sign, meaning) in SIGNS {
            if cells.clone().any(|&cell| sign_of(cell) == sign) {
                writeln!(out, "  {sign}  {meaning}")?;
            }
        }
        writeln!(
            out,
            "Types that are not listed are absent. \"Also\" names the features with which a row is the same."
        )
    }
}

fn warn(fault: &Error) {
    eprintln!("warning: the table of what is supported may lack types: {fault}");
}

/// Some releases give each architecture a folder of its own.
fn library_of(master: &Path) -> PathBuf {
    let folder = master.parent().unwrap_or(master);
    let own = folder.file_name().and_then(|own| own.to_str());
    match own.is_some_and(gemmsmith_target::name::is_plausible) {
        true => folder.parent().unwrap_or(folder).to_owned(),
        false => folder.to_owned(),
    }
}

fn is_wanted(chip: &Chip, chips: &[Chip], args: &Args) -> bool {
    let has_own_row = |units| {
        chips.iter().any(|other| {
            other.architecture == chip.architecture && other.compute_units == Some(units)
        })
    };
    let serves = |units| chip.compute_units == Some(units).filter(|&units| has_own_row(units));
    let is_named = |wanted| gemmsmith_target::name::processor(wanted) == chip.architecture;
    args.gpu.architecture().is_none_or(is_named) && args.gpu.units().is_none_or(serves)
}

impl Gpu {
    fn record<'r>(&'r self, kind: &'r ProblemKind) -> Record<'r> {
        let [a_type, b_type, c_type, d_type] = kind.types.map(type_name);
        let cells = self.column[kind].iter();
        let uneven = cells.clone().filter(|(_, cell)| cell.least != cell.level);
        Record {
            master: self.master.to_string_lossy().into_owned(),
            architecture: &self.chip.architecture,
            compute_units: self.chip.compute_units,
            chip_id: self.chip.chip_id.map(|id| format!("{id:04x}")),
            apu: self.chip.is_apu,
            a_type,
            b_type,
            c_type,
            d_type,
            compute_input_types: kind.multiplied_in.map(type_name),
            compute_type: type_name(kind.sums),
            features: &kind.features,
            transposes: cells
                .map(|(each, cell)| (each.name(), cell.level.name()))
                .collect(),
            some_sizes: uneven
                .map(|(each, cell)| (each.name(), cell.least.name()))
                .collect(),
        }
    }

    fn units(&self) -> String {
        let mut words = vec![
            self.chip
                .compute_units
                .map_or("any".to_owned(), |units| units.to_string()),
        ];
        words.extend(self.chip.chip_id.map(|id| format!("{id:04x}")));
        words.extend(self.chip.is_apu.then(|| "APU".to_owned()));
        words.join(" ")
    }

    fn cell(&self, kind: &ProblemKind, conjugated: bool) -> String {
        let cells = self.column[kind].iter();
        let own = cells.filter(|(transposes, _)| transposes.conjugates() == conjugated);
        own.map(|(_, &cell)| sign_of(cell)).collect()
    }
}

const SIGNS: [(char, &str); 7] = [
    ('#', "tuned: a table answers, though maybe from a far size"),
    (
        '+',
        "tuned, but not for some odd or thin sizes, such as an N of 1",
    ),
    (
        's',
        "only by a scan of all solutions, which is slow and not tuned",
    ),
    ('f', "only by the fallback kernels, which are not tuned"),
    (
        '?',
        "only by a scan or the fallback, and absent for some odd or thin sizes",
    ),
    ('.', "absent"),
    ('!', "leads to a file that cannot be loaded"),
];

fn sign_of(support: Support) -> char {
    match (support.level, support.least) {
        (_, Level::Unreadable) | (Level::Unreadable, _) => '!',
        (Level::Tuned, Level::Tuned) => '#',
        (Level::Tuned, _) => '+',
        (Level::Absent, _) => '.',
        (_, Level::Absent) => '?',
        (Level::Scan, _) => 's',
        (Level::Fallback, _) => 'f',
    }
}

/// The heads, and a line for each kind that one of `gpus` serves. One with features that fares as its
/// plain product does joins that one's line.
fn lines(gpus: &[Gpu]) -> Vec<Vec<String>> {
    let line = |first: String, cell: &dyn Fn(&Gpu) -> String| {
        Vec::from_iter([first].into_iter().chain(gpus.iter().map(cell)))
    };
    let signs = |kind: &ProblemKind| {
        [false, true]
            .map(|conjugated| Vec::from_iter(gpus.iter().map(|gpu| gpu.cell(kind, conjugated))))
    };
    let mut lines = vec![
        line("Supported".to_owned(), &|gpu| {
            printable(&gpu.chip.architecture)
        }),
        line("CUs".to_owned(), &Gpu::units),
    ];
    lines[1].push("Also".to_owned());
    let kinds = Vec::from_iter(gpus[0].column.keys());
    for siblings in kinds.chunk_by(|a, b| a.plain() == b.plain()) {
        let plain = signs(siblings[0]);
        let (alike, unlike): (Vec<_>, Vec<_>) =
            siblings[1..].iter().partition(|kind| signs(kind) == plain);
        let also = alike
            .iter()
            .map(|kind: &&ProblemKind| kind.features.join(", "));
        let mut also = Some(Vec::from_iter(also).join("; "));
        for kind in [siblings[0]].into_iter().chain(unlike) {
            let (own, also) = (signs(kind), also.take());
            if own
                .iter()
                .flatten()
                .all(|cell| cell.chars().all(|sign| sign == '.'))
            {
                continue;
            }
            let [real, conjugated] = own;
            lines.push([vec![kind_names::in_full(kind)], real, Vec::from_iter(also)].concat());
            if !conjugated[0].is_empty() {
                lines.push([vec!["  NC, TC, CN, CT, CC".to_owned()], conjugated].concat());
            }
        }
    }
    lines
}

fn write_aligned(lines: &[Vec<String>], out: &mut impl Write) -> io::Result<()> {
    let width = |column: usize| {
        let cells = lines.iter().filter_map(|line| line.get(column));
        cells
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or_default()
            + 1
    };
    let widths = Vec::from_iter((0..lines[1].len()).map(width));
    for line in lines {
        let cells = line
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| format!("{cell:width$}"));
        writeln!(out, "{}", String::from_iter(cells).trim_end())?;
    }
    Ok(())
}
