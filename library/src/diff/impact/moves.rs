//! The sizes of one kind of problem that get another kernel.

use std::collections::{BTreeMap, BTreeSet};

use super::contest::Contest;
use super::region::{Region, coalesce};
use super::sides::{Pick, Picks, Sides, mark};
use super::sweep::{Swept, sweep};
use crate::Error;
use crate::logic::TableKind;
use crate::select::{EXTENT, Probe, Route, Size};

/// Sizes that get another kernel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// The sizes.
    pub region: Region,
    /// The products in their batch.
    pub batch: u64,
    /// Which of them move.
    pub share: Share,
    /// What they got; `None` for no solution.
    pub old: Option<Kernel>,
    /// What they get.
    pub new: Option<Kernel>,
    /// The parameters that differ, where the tile does not.
    pub changes: Vec<String>,
}

/// Which sizes of a region move.
#[derive(Clone, Debug, PartialEq)]
pub enum Share {
    /// All.
    All {
        /// These have rows of their own. Those that move otherwise are regions of their own.
        except: Vec<Size>,
    },
    /// Some, whose borders are slanted.
    Some {
        /// The changed row that they are nearest to, in a table that goes by that.
        row: Option<Size>,
        /// One that moves as told. Without it, none was found, and no kernel is told.
        example: Option<Size>,
    },
}

/// A solution.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Kernel {
    /// Its index in its library.
    pub index: i32,
    /// Its name.
    pub name: String,
    /// Its tile and depth, as in `128x64x32`.
    pub tile: String,
    /// Whether no table gives it, but hipBLASLt's scan of all solutions.
    pub is_scanned: bool,
}

impl From<Pick<'_>> for Kernel {
    fn from(
        Pick {
            solution,
            is_scanned,
        }: Pick<'_>,
    ) -> Self {
        let launch = &solution.size_mapping;
        let side = |axis: usize| launch.macro_tile.get(axis).copied().unwrap_or(1);
        Self {
            index: solution.index,
            name: solution.name.clone(),
            tile: format!("{}x{}x{}", side(0), side(1), launch.depth_u),
            is_scanned,
        }
    }
}

/// Regions go first, the widest first, and then single sizes in their order.
pub(super) fn between(probes: [Probe<'_>; 2]) -> Result<Vec<Move>, Error> {
    let routes = [probes[0].route()?, probes[1].route()?];
    let mut sides = Sides::new(probes);
    let stops = routes.each_ref().map(|route| &route.stops[..]);
    let changed = sides.changed_rows(stops)?;
    let [old, new] = &routes;
    let is_changed = changed.iter().flatten().flatten().any(|&each| each);
    let mut moves = Vec::new();
    let has_unkeyed = stops.into_iter().flatten().any(|stop| stop.kind.is_none());
    // Trees, branches, the runtime and the order of a scan can change without a row.
    let may_differ = has_unkeyed || old.gates != new.gates || !sides.search_alike();
    if is_changed || may_differ || !scan_alike(&mut sides, &routes)? {
        let mut swept = sweep(&mut sides)?;
        let contested = std::mem::take(&mut swept.contested);
        add_swept(&mut sides, swept, &mut moves)?;
        if !contested.is_empty() {
            let contest = Contest::new(&mut sides, stops, &changed);
            for (row, reach) in contest.reaches(&sides, contested) {
                let mut found = None;
                for size in (reach.samples.into_iter()).filter(|&size| reach.hull.contains(size)) {
                    let picks = sides.picks(size, 1)?;
                    if sides.moves(&picks)? {
                        found = Some((size, picks));
                        break;
                    }
                }
                let share = Share::Some {
                    row: Some(row).filter(|row| !row.contains(&0)),
                    example: found.map(|(size, _)| size),
                };
                let picks = found.map_or([None; 2], |(_, picks)| picks);
                moves.push(Move::new(&mut sides, reach.hull, share, picks)?);
            }
        }
    }
    let rank = |it: &Move| match it.share {
        Share::Some { example: None, .. } => -1.0,
        _ => it.region.weight(),
    };
    moves.sort_by(|a, b| (rank(b).total_cmp(&rank(a))).then_with(|| a.region.cmp(&b.region)));
    add_single_sizes(&mut sides, &routes, &changed, &mut moves)?;
    Ok(moves)
}

/// Whether the solutions of tables with equal rows are also numbered in one order.
fn scan_alike<'s>(sides: &mut Sides<'s>, [old, new]: &[Route<'s>; 2]) -> Result<bool, Error> {
    for (before, after) in old.stops.iter().zip(&new.stops) {
        let [own, other] = [before, after].map(|stop| {
            BTreeMap::from_iter(
                stop.rows
                    .iter()
                    .map(|row| (row.solution.index, row.solution)),
            )
        });
        for (&own, &other) in own.values().zip(other.values()) {
            if !sides.are_alike([own, other], before.math_op)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn add_swept<'s>(
    sides: &mut Sides<'s>,
    swept: Swept<'s>,
    moves: &mut Vec<Move>,
) -> Result<(), Error> {
    let by_mark = BTreeMap::from_iter(swept.whole.iter().map(|(picks, _)| (mark(picks), *picks)));
    let marked = swept
        .whole
        .into_iter()
        .map(|(it, region)| (mark(&it), region));
    let mut whole = Vec::from_iter(marked);
    coalesce(&mut whole);
    (whole.iter_mut()).for_each(|(_, region)| region.drop_idle_conditions());
    coalesce(&mut whole);
    for (mark, mut region) in whole {
        region.tighten();
        let share = Share::All { except: Vec::new() };
        moves.push(Move::new(sides, region, share, by_mark[&mark])?);
    }
    let mut partial = BTreeMap::new();
    for (picks, size, region) in swept.partial {
        let (.., hull) = (partial.entry(mark(&picks))).or_insert((picks, size, region.clone()));
        *hull = hull.hull(&region);
    }
    let partial = (partial.into_values()).map(|(picks, size, hull)| (picks, Some(size), hull));
    for (picks, example, hull) in partial.chain(swept.rest.map(|rest| ([None; 2], None, rest))) {
        let share = Share::Some { row: None, example };
        moves.push(Move::new(sides, hull, share, picks)?);
    }
    Ok(())
}

/// Those with rows of their own, and those of changed rows that no region covers.
fn add_single_sizes<'s>(
    sides: &mut Sides<'s>,
    routes: &[Route<'s>; 2],
    changed: &[Vec<Vec<bool>>; 2],
    moves: &mut Vec<Move>,
) -> Result<(), Error> {
    let mut sizes = BTreeSet::new();
    for (route, changed) in routes.iter().zip(changed) {
        sizes.extend(&route.pinned);
        for (stop, changed) in route.stops.iter().zip(changed) {
            for (row, &is_changed) in stop.rows.iter().zip(changed) {
                let is_beyond = row.size[3] != 1 || row.size.iter().any(|&side| side > EXTENT);
                let is_exact = stop.kind == Some(TableKind::Equality);
                if (is_exact && (is_changed || !moves.is_empty())) || (is_changed && is_beyond) {
                    sizes.insert(row.size);
                }
            }
        }
    }
    let regions = moves.len();
    for [m, n, k, batch] in sizes.into_iter().filter(|size| !size.contains(&0)) {
        let size = [m, n, k];
        let picks = sides.picks(size, batch)?;
        let is_around = |it: &&mut Move| {
            batch == 1 && matches!(it.share, Share::All { .. }) && it.region.contains(size)
        };
        if let Some(around) = moves[..regions].iter_mut().find(is_around) {
            let told = [&around.old, &around.new];
            if told.map(|it| it.as_ref().map(|it| (it.index, it.is_scanned))) == mark(&picks) {
                continue;
            }
            if let Share::All { except } = &mut around.share {
                except.push(size);
            }
        }
        if sides.moves(&picks)? {
            let (region, share) = (Region::between(size, size), Share::All { except: vec![] });
            moves.push(Move {
                batch,
                ..Move::new(sides, region, share, picks)?
            });
        }
    }
    moves.retain(|it| match &it.share {
        Share::All { except } => except.is_empty() || it.region.low() != it.region.high(),
        Share::Some { .. } => true,
    });
    Ok(())
}

impl Move {
    fn new<'s>(
        sides: &mut Sides<'s>,
        region: Region,
        share: Share,
        picks: Picks<'s>,
    ) -> Result<Self, Error> {
        let [old, new] = picks.map(|pick| pick.map(Kernel::from));
        let is_same_tile = old.as_ref().map(|it| &it.tile) == new.as_ref().map(|it| &it.tile);
        let changes = match picks {
            [Some(old), Some(new)] if is_same_tile => {
                sides.changes(old.solution, new.solution)?.to_vec()
            }
            _ => Vec::new(),
        };
        Ok(Self {
            region,
            batch: 1,
            share,
            old,
            new,
            changes,
        })
    }
}
