//! `inspect --html`: its flags, and gathering what the page shows.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use gemmsmith_library::catalog::coverage::{self, Choice};
use gemmsmith_library::catalog::map::{Cell, Map};
use gemmsmith_library::catalog::{Catalog, Kind, Survey};
use gemmsmith_library::installed::name;
use gemmsmith_library::select::{Device, Origin, Selector};
use gemmsmith_text::{count, grouped};
use gemmsmith_xtask_problems::{ModelArgs, Workload};

use super::{atlas, text};
use crate::Outcome;
use crate::commands::select::problem::label;
use crate::commands::select::source::Source;
use crate::machine::GpuArgs;
use crate::page::{self, Colouring, Field, Mark, Page};
use crate::settings::SettingsArgs;

/// The most of a user's problems in the table.
const LISTED: usize = 300;

#[derive(clap::Args)]
#[group(id = "page")]
#[command(next_help_heading = "The page")]
pub struct Args {
    /// Write a page with maps of which solution serves which M and N
    #[arg(long, value_name = "PAGE", conflicts_with_all = ["solution", "all", "unused", "format"])]
    pub html: Option<PathBuf>,
    /// Draw the maps at these values of K [default: those with the most rows]
    #[arg(short, long, value_name = "K,..", value_delimiter = ',', requires = "html", value_parser = size())]
    k: Vec<u64>,
    /// Draw the maps for batches of this many products
    #[arg(long = "batch_count", alias = "batch", value_name = "N", requires = "html", value_parser = size())]
    batch: Option<u64>,
    /// What the colours show when the page opens; it has a switch
    #[arg(
        long,
        alias = "color",
        value_name = "BY",
        default_value = "tile",
        requires = "html"
    )]
    colour: Colouring,
    /// Mark the problems of this log, table of tuning results or config.json; - is standard input
    #[arg(long, value_name = "FILE", requires = "html")]
    problems: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    /// The runtime that logic is read and mapped for [default: by the logic's version]
    #[arg(long, value_name = "R")]
    runtime: Option<gemmsmith_schema::Format>,
    /// The folder of the custom kernels that the logic names
    #[arg(long, value_name = "DIR", requires = "html")]
    custom_kernels: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsArgs,
}

fn size() -> clap::builder::RangedU64ValueParser {
    clap::value_parser!(u64).range(1..=u32::MAX.into())
}

impl Args {
    pub fn runtime(&self) -> anyhow::Result<Option<gemmsmith_schema::Format>> {
        Ok(self.runtime.or(self.settings.load()?.runtime))
    }
}

pub fn write(
    path: &Path,
    catalog: &Catalog<'_>,
    target: &Path,
    args: &Args,
    gpu: &GpuArgs,
) -> anyhow::Result<Outcome> {
    let mut inputs = vec![path];
    inputs.extend(args.problems.iter().map(PathBuf::as_path));
    page::check_target(target, &inputs)?;
    let workload = Workload::read(&args.problems, &args.model)?;
    let summary = catalog.summary()?;
    let mut page = Page::new(&path.file_name().unwrap_or_default().to_string_lossy());
    page.colouring = args.colour;
    page.heading("Summary");
    let line =
        |(heading, lines): &(&str, Vec<String>)| vec![Field::text(heading), Field::lines(lines)];
    let mut sections = text::sections(&summary, usize::MAX);
    sections.retain(|(_, lines)| !lines.is_empty());
    page.table(&[], sections.iter().map(line));
    if let Some(first) = summary.hardware.first() {
        let is_logic = catalog.kind == Kind::Logic;
        let stated = first.name.split(' ').next().unwrap_or_default();
        let by_name = name::architecture(name::stem(path)).or(gpu.architecture());
        let architecture = by_name.filter(|_| !is_logic).unwrap_or(stated);
        let Some(mut source) = open(path, architecture, args)? else {
            return Ok(Outcome::Failed);
        };
        let survey = Survey::with_sizes(&source.selector, architecture);
        if let Some(fault) = survey.faults.first() {
            return Err(fault.clone().into());
        }
        let device = device(&survey, gpu).with_context(|| path.display().to_string())?;
        let number = |map: &mut Map| {
            if is_logic {
                map.number_as_logic();
            }
        };
        if let Some(device) = device.filter(|_| !args.problems.is_empty()) {
            add_workload(
                &mut page,
                &workload,
                &source.selector,
                &device,
                is_logic,
                number,
            )?;
        }
        let choice = Choice {
            device: device.filter(|_| gpu.is_given()),
            ks: &args.k,
            batch: args.batch,
        };
        let mut sheets = coverage::sheets(&survey, &mut source.selector, &choice)?;
        let maps = sheets.iter_mut().flat_map(|sheet| &mut sheet.maps);
        maps.for_each(number);
        atlas::add(&mut page, sheets, !args.k.is_empty());
    }
    page.write(target, &inputs)?;
    Ok(Outcome::Passed)
}

fn open(path: &Path, architecture: &str, args: &Args) -> anyhow::Result<Option<Source>> {
    let settings = args.settings.load()?;
    let kernels = args
        .custom_kernels
        .as_ref()
        .or(settings.custom_kernels.as_ref());
    let runtime = args.runtime.or(settings.runtime);
    Source::open(
        path,
        architecture,
        runtime,
        kernels.map(PathBuf::as_path),
        &settings,
    )
}

/// The GPU of the flags, and else the library's first. `None` if no table leads to a solution.
fn device<'d>(survey: &'d Survey, gpu: &GpuArgs) -> anyhow::Result<Option<Device<'d>>> {
    let wanted = gpu.architecture().map(gemmsmith_target::name::processor);
    let mut chips = survey.chips.iter();
    let chip = chips.find(|chip| wanted.is_none_or(|wanted| wanted == chip.architecture));
    if let (None, Some(wanted), Some(other)) = (chip, wanted, survey.chips.first()) {
        bail!("this is for {}, not for {wanted}", other.architecture);
    }
    Ok(chip.map(|chip| gpu.over(chip.device(&survey.chips))))
}

fn add_workload(
    page: &mut Page,
    workload: &Workload,
    selector: &Selector,
    device: &Device<'_>,
    is_logic: bool,
    number: impl Fn(&mut Map),
) -> anyhow::Result<()> {
    let mut asked = Vec::new();
    for each in &workload.problems {
        match each.call.problem.query(selector.runtime()) {
            Ok(mut query) => {
                let offered = each.call.workspace(None);
                query.workspace = offered.unwrap_or(selector.usual_workspace(device));
                asked.push((query, each.calls));
            }
            Err(cause) => {
                let (path, line) = (each.path.display(), each.line);
                eprintln!("warning: {path}:{line}: not marked: {cause}");
            }
        }
    }
    asked.sort_by_key(|(query, calls)| Reverse((query.operations() * *calls as f64) as u128));
    page.heading("Your problems");
    page.paragraph(&format!(
        "{} on {}, the most work first.",
        count(asked.len(), "distinct problem"),
        atlas::gpu_name(device)
    ));
    let mut rows = Vec::new();
    for (query, calls) in asked.iter().take(LISTED) {
        let cell = Cell::of(selector, device, query)?;
        let mut row = vec![Field::text(label(query)), Field::number(grouped(*calls))];
        row.extend(answer(cell, is_logic));
        rows.push(row);
    }
    page.table(&["Problem", "Calls", "Solution", "Tile", "Source"], rows);
    if asked.len() > LISTED {
        let more = count(asked.len() - LISTED, "more problem");
        page.paragraph(&format!(
            "The table has no room for {more}; gemmsmith explain lists all."
        ));
    }
    let marks = asked.into_iter().map(|(query, calls)| Mark {
        label: format!("{}: {}", label(&query), count(calls, "call")),
        query,
    });
    page.problem_maps_with(selector, device, &Vec::from_iter(marks), number)
}

fn answer(cell: Option<Cell>, is_logic: bool) -> [Field; 3] {
    let Some(cell) = cell else {
        return [
            Field::number(""),
            Field::text(""),
            Field::text("no solution"),
        ];
    };
    let source = match cell.origin {
        Origin::Neighbour(row) => {
            format!(
                "{:.1} times off {}x{}x{}",
                row.distance, row.m, row.n, row.k
            )
        }
        other => other.name().to_owned(),
    };
    [
        Field::number(cell.logic_index.filter(|_| is_logic).unwrap_or(cell.index)),
        Field::text(cell.tile.map(|side| side.to_string()).join("x")),
        Field::text(source),
    ]
}
