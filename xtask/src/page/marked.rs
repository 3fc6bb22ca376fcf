//! Maps on which a user's own problems are ringed.

use std::collections::BTreeMap;

use gemmsmith_library::catalog::map::{Group, Map};
use gemmsmith_library::catalog::{ProblemKind, Transposes};
use gemmsmith_library::select::{Device, Query, Selector};
use gemmsmith_text::count;

use super::{Detail, Drawing, Page};
use crate::kind_names;

const MAX_MAPS: usize = 36;
/// A map has room for a thousand.
const MAX_MARKS: usize = 2000;

/// A problem, and what pointing at its ring says.
pub struct Mark {
    pub query: Query,
    pub label: String,
}

impl Page {
    /// `marks` has the most important first, since there may be no room for all.
    pub fn problem_maps(
        &mut self,
        selector: &Selector,
        device: &Device<'_>,
        marks: &[Mark],
    ) -> anyhow::Result<()> {
        self.problem_maps_with(selector, device, marks, |_| {})
    }

    /// As [`Self::problem_maps`]; `adjust` sees each map before it is drawn.
    pub fn problem_maps_with(
        &mut self,
        selector: &Selector,
        device: &Device<'_>,
        marks: &[Mark],
        adjust: impl Fn(&mut Map),
    ) -> anyhow::Result<()> {
        let queries = Vec::from_iter(marks.iter().take(MAX_MARKS).map(|mark| &mark.query));
        let mut sheets: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut unmarked = marks.len();
        for group in Group::all(&queries, MAX_MAPS) {
            let mut map = group.map(selector, device, &queries)?;
            adjust(&mut map);
            let mut rings: BTreeMap<_, Vec<&str>> = BTreeMap::new();
            for Mark { query, label } in group.members.iter().map(|&member| &marks[member]) {
                if let Some(place) = map.place(query) {
                    rings.entry(place).or_default().push(label);
                    unmarked -= 1;
                }
            }
            let rings = rings
                .into_iter()
                .map(|(place, all)| (place, all.join("; ")));
            let drawing = Drawing::of(&map, Detail::Solution, &rings.collect());
            let first = queries[group.members[0]];
            let mut kind = ProblemKind::of(first);
            kind.features
                .retain(|feature| feature != ProblemKind::BETA_ZERO);
            let sheet = sheets.entry((kind, Transposes::of(first))).or_default();
            sheet.push(([map.k, map.batch], drawing));
        }
        self.key_to_maps();
        self.paragraph("A ring marks one of your problems.");
        for ((kind, transposes), mut sheet) in sheets {
            sheet.sort_by_key(|(depth, _)| *depth);
            let title = format!("{} {}", transposes.name(), kind_names::in_full(&kind));
            self.subheading(&title, None);
            self.maps(&Vec::from_iter(sheet.iter().map(|(_, drawing)| drawing)));
        }
        if unmarked > 0 {
            let more = count(unmarked, "more problem");
            self.paragraph(&format!("The maps have no room for {more}."));
        }
        Ok(())
    }
}
