//! The rows that pin winners. They are put before a file's own, which stay as they are.
//!
//! A table may only name the solutions of its own file. So a winner's row goes into the winner's file,
//! and where another file would answer first, a detour in the master leads past that.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::path::Path;

use gemmsmith_schema::Format;
use gemmsmith_schema::wire::{
    Activation, MatchingRow, Node, Number, Predicate, Row, SizeRange, Solution, Wire,
};
use gemmsmith_target::Family;

use super::{Axis, Replica, tree};
use crate::Error;
use crate::builder::SIZE_PROPERTIES;
use crate::installed::{Draft, File, Part, Value};
use crate::logic::TableKind;
use crate::select::{Device, Holder, Query, Selector};

/// What is shown for the predicate of a detour.
pub(crate) const DETOUR: &str = "some pinned sizes";

/// What one winner adds to a library.
pub(super) struct Placement<'s> {
    /// M, N, the batch and K.
    pub sizes: [u64; 4],
    pub winner: &'s Solution,
    pub home: Holder<'s>,
    /// What else a problem must meet to get it.
    pub conditions: Vec<Predicate>,
    pub needs_detour: bool,
    pub span: Option<Span>,
}

/// The sizes that a winner serves along one axis, its own among them.
pub(super) struct Span {
    pub axis: Axis,
    pub sizes: RangeInclusive<u64>,
    /// Those that are left to their exact rows.
    pub holes: Vec<u64>,
}

/// Predicates that hold for `query`. At each position all queries have one about the same thing.
pub(super) fn traits(query: &Query, runtime: Format) -> Vec<Predicate> {
    use Predicate as P;
    let whether = |holds: bool, predicate: P| {
        let known = predicate.formats();
        let value = Box::new(predicate);
        (known, if holds { *value } else { P::Not { value } })
    };
    let stated = |predicate: P| whether(true, predicate);
    let [a, b, c, d] = [0, 1, 2, 3].map(|tensor| query.leading_dimension(tensor));
    let is_plain = query.activation == Activation::None;
    #[rustfmt::skip]
    let all = [
        stated(P::StrideAEqual { index: 1, value: a }),
        stated(P::StrideBEqual { index: 1, value: b }),
        stated(P::StrideCEqual { index: 1, value: c }),
        stated(P::StrideDEqual { index: 1, value: d }),
        stated(P::StridedBatched { value: !query.batch_of_pointers }),
        stated(P::F32XdlMathOp { value: query.math_op }),
        stated(P::DeterministicMode { value: query.deterministic }),
        stated(P::GroupedGemm { value: query.grouped }),
        stated(P::UseE { value: query.auxiliary }),
        stated(P::UseGradient { value: query.gradient }),
        stated(P::AmaxDCheck { value: query.amax_d }),
        whether(query.bias.is_none(), P::UseBias { value: 0 }),
        whether(is_plain, P::Activation { value: Activation::None }),
        whether(query.scale_ab.is_empty(), P::UseScaleAB { value: String::new() }),
        whether(query.scale_ab != "Vector", P::UseScaleAB { value: "Scalar".into() }),
        whether(!query.scale_cd, P::UseScaleCD { value: false }),
        whether(!query.scale_alpha_vector, P::UseScaleAlphaVec { value: 0 }),
        whether(query.fp16_alt, P::Fp16AltImpl),
        whether(query.fp16_alt_rounds, P::Fp16AltImplRound),
    ];
    let known = all
        .into_iter()
        .filter(|(formats, _)| runtime.knows(*formats));
    known.map(|(_, predicate)| predicate).collect()
}

pub(super) fn write(
    replica: &mut Replica,
    selector: &Selector,
    device: &Device<'_>,
    placements: &[&Placement<'_>],
) -> Result<(), Error> {
    let mut by_file: BTreeMap<&Path, Vec<_>> = BTreeMap::new();
    for &placement in placements {
        by_file
            .entry(placement.home.path)
            .or_default()
            .push(placement);
    }
    let (only_there, mut detours) = (is_device(device), Vec::new());
    for (path, placements) in by_file {
        let file = replica.open(path)?;
        let mut rows = exact_rows(&placements);
        rows.extend(
            placements
                .iter()
                .flat_map(|each| span_rows(each, selector.runtime())),
        );
        let mut draft = Draft::of(&file);
        tree::put_first(
            &mut draft,
            &only_there,
            rows.iter().map(Part::new).collect(),
        );
        replica.store(path, &draft)?;
        detours.extend(detour(&file, &placements));
    }
    if detours.is_empty() {
        return Ok(());
    }
    let master = replica.open(selector.master_path())?;
    let mut draft = Draft::of(&master);
    let rows = detours.iter().map(|row| Value::of_checked(row).into());
    tree::put_first(&mut draft, &only_there, rows.collect());
    replica.store(master.path(), &draft)
}

/// Files are shared: by chips of several sizes, and rocBLAS's fallback by all chips.
fn is_device(device: &Device<'_>) -> Predicate {
    let value = vec![
        Predicate::Processor {
            value: device.architecture.to_owned(),
        },
        Predicate::CUCount {
            value: device.compute_units.cast_signed(),
        },
    ];
    let value = Box::new(Predicate::And { value });
    Predicate::AMDGPU { value }
}

fn table(kind: TableKind, rows: impl IntoIterator<Item = ([u64; 4], i32)>) -> Node {
    let row = |(sizes, index): ([u64; 4], i32)| MatchingRow {
        key: sizes.map(u64::cast_signed).to_vec(),
        index,
        speed: kind.keeps_speeds().then_some(Number::Float(0.0)),
    };
    Node::Matching {
        properties: SIZE_PROPERTIES.to_vec(),
        table: rows.into_iter().map(row).collect(),
        distance: kind.name().to_owned(),
    }
}

/// A sorted table for each set of conditions. Only the first row of a size is tried, so further winners
/// for it, as of other types, go into further tables.
fn exact_rows(placements: &[&Placement<'_>]) -> Vec<Row> {
    let mut groups: BTreeMap<_, (_, Vec<BTreeMap<_, _>>)> = BTreeMap::new();
    for placement in placements {
        let predicate = match placement.conditions.clone() {
            value if value.is_empty() => Predicate::EqualityMatching,
            value => Predicate::And { value },
        };
        let (_, tables) = (groups.entry(predicate.to_bytes())).or_insert((predicate, Vec::new()));
        let (sizes, index) = (placement.sizes, placement.winner.index);
        if !(tables.iter_mut()).any(|table| *table.entry(sizes).or_insert(index) == index) {
            tables.push(BTreeMap::from([(sizes, index)]));
        }
    }
    let rows = |(predicate, tables): (Predicate, Vec<_>)| {
        tables.into_iter().map(move |rows| Row {
            predicate: predicate.clone(),
            library: table(TableKind::Equality, rows),
        })
    };
    groups.into_values().flat_map(rows).collect()
}

/// The predicate bounds the sizes, since a lone row of these tables serves any.
fn span_rows(placement: &Placement<'_>, runtime: Format) -> Vec<Row> {
    let kind = match runtime.family {
        Family::Tensile => TableKind::Euclidean,
        Family::TensileLite => TableKind::GridBased,
    };
    let row = |predicate| Row {
        predicate,
        library: table(kind, [(placement.sizes, placement.winner.index)]),
    };
    match placement.span {
        Some(_) => regions(placement).into_iter().map(row).collect(),
        None => Vec::new(),
    }
}

/// The problems that a winner is for: its own size, or each run of its span.
fn regions(placement: &Placement<'_>) -> Vec<Predicate> {
    let sizes = (0..).zip(placement.sizes);
    let mut own = Vec::from_iter(sizes.map(|(index, value)| Predicate::SizeEqual { index, value }));
    own.extend(placement.conditions.iter().cloned());
    let Some(Span { axis, sizes, holes }) = &placement.span else {
        return vec![Predicate::And { value: own }];
    };
    let starts = [*sizes.start()].into_iter();
    let starts = starts.chain(holes.iter().map(|hole| hole.saturating_add(1)));
    let ends = holes.iter().copied().chain([sizes.end().saturating_add(1)]);
    let region = |(start, end)| {
        let mut value = own.clone();
        value[*axis as usize] = Predicate::SizeInRange {
            index: *axis as u64,
            value: SizeRange {
                min: Some(start),
                max: Some(end),
            },
        };
        Predicate::And { value }
    };
    let runs = starts.zip(ends).filter(|(start, end)| start < end);
    runs.map(region).collect()
}

/// Whether this is the predicate of a [`detour`], which is no place of a problem type, and is too long
/// to be shown.
pub(crate) fn is_detour(predicate: &Predicate) -> bool {
    let mut inner = predicate;
    for tag in ["Or", "And", "Or", "And"] {
        match inner {
            Predicate::Or { value } | Predicate::And { value }
                if inner.tag() == tag && !value.is_empty() =>
            {
                inner = &value[0]
            }
            _ => return false,
        }
    }
    matches!(
        inner,
        Predicate::SizeEqual { .. } | Predicate::SizeInRange { .. }
    )
}

/// The master's row that leads to `file`, for just those problems that one of its winners is for and
/// accepts. It is one row, since the runtime loads a file anew for each that names it.
fn detour(file: &File<'_>, placements: &[&Placement<'_>]) -> Option<Vec<u8>> {
    let mut regions: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for placement in placements.iter().filter(|each| each.needs_detour) {
        regions
            .entry(placement.winner.index)
            .or_default()
            .extend(self::regions(placement));
    }
    let stem = placements[0].home.stem.filter(|_| !regions.is_empty())?;
    let own_predicate =
        |solution| Some((tree::index_of(solution)?, solution.get("problemPredicate")?));
    let own_predicates: HashMap<_, _> = file.solutions().filter_map(own_predicate).collect();
    let winners = regions.into_iter().map(|(index, value)| {
        let value = vec![Predicate::Or { value }];
        let own = own_predicates.get(&index).copied().map(Part::from);
        tree::with_items(&Predicate::And { value }, "value", own)
    });
    let any = tree::with_items(&Predicate::Or { value: Vec::new() }, "value", winners);
    let value = stem.to_owned();
    Some(tree::row(any, Part::new(&Node::Placeholder { value })).to_bytes())
}
