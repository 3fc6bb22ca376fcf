//! Converting logic between the list layout and the dict layout.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::{self, Node};
use gemmsmith_schema::{Format, Keys, Record};

use super::loss;
use super::piece::{Entry, Piece};
use super::rewrite::Rewrite;
use super::source::{LogicLayout, Source, not_logic, with_source};
use crate::Error;

/// The logic in `bytes` in `layout`; the same bytes if it has that layout already. `None` for YAML
/// of another kind. With a `runtime`, the result is one that its builder reads.
pub fn convert(
    path: &Path,
    bytes: &[u8],
    layout: LogicLayout,
    runtime: Option<Format>,
) -> Result<Option<Vec<u8>>, Error> {
    rewrite_as(path, bytes, Some(layout), runtime)
}

/// As [`convert`], in the layout that it has.
pub fn fit(path: &Path, bytes: &[u8], runtime: Option<Format>) -> Result<Vec<u8>, Error> {
    rewrite_as(path, bytes, None, runtime)?.ok_or_else(|| not_logic(path))
}

fn rewrite_as(
    path: &Path,
    bytes: &[u8],
    layout: Option<LogicLayout>,
    runtime: Option<Format>,
) -> Result<Option<Vec<u8>>, Error> {
    let converted = with_source(path, bytes, |source| {
        source.refuse_other_family(runtime)?;
        let spells_out =
            source.is_tensile() || runtime.is_some_and(|runtime| !runtime.reads_default_solution);
        // Such a builder's dict would have to count the solutions, which a merge changes.
        let layout = if spells_out && source.table.lists_all() {
            LogicLayout::List
        } else {
            layout.unwrap_or(source.layout)
        };
        if source.layout == layout && (!spells_out || source.is_spelt_out()) {
            return Ok(None);
        }
        loss::refuse_repeated_keys(source.root())?;
        loss::refuse_for_other_layout(source)?;
        let rewrite = Rewrite {
            layout,
            defaults: match layout {
                LogicLayout::Dict if !spells_out => commonest_values(source)?,
                _ => Vec::new(),
            },
            spells_out,
            ..Rewrite::unchanged(source)?
        };
        rewrite.write().map(Some)
    })?;
    match converted {
        None => Ok(None),
        Some(None) => Ok(Some(bytes.to_vec())),
        Some(Some(result)) => result.check(path).map(Some),
    }
}

/// How often each spelling of one parameter's value occurs.
type Tally<'d> = HashMap<&'d str, (usize, Node<'d>)>;

/// The commonest value of each parameter. One that some solution leaves to the builder has none,
/// since a default would change that solution.
fn commonest_values<'d>(source: &Source<'d>) -> Result<Vec<Entry<'d>>, yaml::Error> {
    let fields = Solution::scope().fields;
    let parameters = (0..fields.len()).filter(|&index| fields[index].default().is_some());
    let mut tallies: Vec<_> = parameters.map(|index| (index, Tally::new())).collect();
    for &solution in &source.solutions {
        let own = Record::<Solution>::read(solution)?;
        let layers = source.view.layers(&own, source.view.header.format);
        tallies.retain_mut(|(index, tally)| {
            let Some(value) = layers.written(*index) else {
                return false;
            };
            tally.entry(value.source()).or_insert((0, value)).0 += 1;
            true
        });
    }
    let commonest = |(index, tally): (usize, Tally<'d>)| {
        let values = tally.into_iter();
        let (_, (_, value)) = values.min_by_key(|&(text, (count, _))| (Reverse(count), text))?;
        Some(Entry::new(fields[index].name, Piece::Read(value)))
    };
    let mut defaults: Vec<_> = tallies.into_iter().filter_map(commonest).collect();
    defaults.sort_by_key(|default| default.name);
    Ok(defaults)
}
