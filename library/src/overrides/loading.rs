//! What rocBLAS makes of an override file's rows with a lazy library.
//!
//! At a row whose index it does not know yet, it lists the solutions for the row's problem, which opens
//! the lazy files on the way. Only a solution that is listed learns the name of its code object. The
//! problem is asked with no workspace, and later rows of an open file ask nothing. A solution that was
//! not listed is picked all the same, and its launch fails unless something else has loaded that code.

use std::collections::HashMap;

use gemmsmith_schema::wire::{DataType, Solution};

use super::{Cause, Fault, Key, Overrides};
use crate::Error;
use crate::select::{ByIndex, Device, Factor, Holder, Query, Selector, spell};

/// A row's position, and the problem that it had listed.
type Listing = (usize, Query);

impl Overrides {
    /// Takes the file as the runtime does with this library: adds [`Self::faults_in_loading`] to the
    /// faults, and forgets the rows that it drops.
    pub fn load(&mut self, selector: &Selector, device: &Device<'_>) -> Result<(), Error> {
        for fault in self.faults_in_loading(selector, device)? {
            self.lost.insert(fault.line, fault.cause.clone());
            self.faults.push(fault);
        }
        self.faults.sort_by_key(|fault| fault.line);
        Ok(())
    }

    /// The rows whose solutions rocBLAS does not find or cannot launch, in order. Other runtimes have none.
    pub fn faults_in_loading(
        &self,
        selector: &Selector,
        device: &Device<'_>,
    ) -> Result<Vec<Fault>, Error> {
        let mut keys = Vec::new();
        for (key, positions) in &self.by_key {
            keys.extend(positions.iter().map(|&at| (at, key)));
        }
        keys.sort_unstable_by_key(|&(at, _)| at);
        let mut known: HashMap<i32, (Holder<'_>, &Solution)> = HashMap::new();
        let mut listings: HashMap<Option<&str>, Vec<Listing>> = HashMap::new();
        let mut causes = Vec::new();
        // A later row takes the place of an earlier one.
        let mut standing = HashMap::new();
        for (at, key) in keys {
            let index = self.rows[at].solution.and_then(|each| each.index());
            let (Some(query), Some(index)) = (asked(key), index) else {
                continue;
            };
            if !known.contains_key(&index) {
                for file in selector.holders_for(device, &query)? {
                    let listings = listings.entry(file.stem).or_default();
                    if listings.is_empty() {
                        known.extend(file.solutions.iter().map(|it| (it.index, (file, it))));
                    }
                    listings.push((at, query.clone()));
                }
            }
            match known.get(&index) {
                Some(&found) => _ = standing.insert(key, (at, query, found)),
                None => causes.push((at, Cause::NotFound)),
            }
        }
        let mut has_code = HashMap::new();
        for (at, query, (file, solution)) in standing.into_values() {
            let listings = &listings[&file.stem];
            let is_listed = |(_, asked): &Listing| selector.lists(file, solution, device, asked);
            let has_code = has_code.entry(solution.index);
            if *has_code.or_insert_with(|| file.stem.is_none() || listings.iter().any(is_listed))
                || !calls(&query).any(|call| selector.accepts(solution, device, &call))
            {
                continue;
            }
            let (asker, asked) = match &listings[0] {
                (first, asked) if selector.lists(file, solution, device, &query) => (*first, asked),
                _ => (at, &query),
            };
            let needs = match selector.by_index(device, asked, solution.index)? {
                ByIndex::Refuses(_, predicate) => Some(spell(predicate).to_string()),
                _ => None,
            };
            let opened_by = (asker != at).then(|| self.rows[asker].line);
            causes.push((at, Cause::NoCodeObject { opened_by, needs }));
        }
        causes.sort_by_key(|&(at, _)| at);
        let fault = |(at, cause): (usize, Cause)| Fault {
            line: self.rows[at].line,
            span: self.rows[at].span.clone(),
            cause,
        };
        Ok(causes.into_iter().map(fault).collect())
    }
}

/// The problem that rocBLAS makes of a row.
fn asked(key: &Key) -> Option<Query> {
    let &Key::Rocblas {
        transposes,
        sizes: [m, n, batch, k],
        input,
        output,
        has_wider_sums,
        beta,
        leading_dimensions,
        strides,
    } = key
    else {
        return None;
    };
    let sums = match input {
        _ if !has_wider_sums => input,
        DataType::Int8 => DataType::Int32,
        _ => DataType::Float,
    };
    let with_d = |[a, b, c]: [u64; 3]| [a, b, c, c].map(Some);
    let mut query = Query::new([m, n, k], input, output, sums);
    [query.trans_a, query.trans_b] = transposes;
    query.batch = batch;
    query.leading_dimensions = with_d(leading_dimensions);
    query.batch_strides = with_d(strides);
    query.beta = Factor::of(f64::from_bits(beta), 0.0);
    query.workspace = 0;
    Some(query)
}

/// The calls that match a row, in all that a solution may need and a row cannot say.
fn calls(asked: &Query) -> impl Iterator<Item = Query> {
    (0..32_u8).map(|choices| {
        let is_on = |bit: u8| choices >> bit & 1 == 1;
        let mut call = asked.clone();
        (call.workspace, call.in_place) = (u64::MAX, true);
        call.alpha = [Factor::One, Factor::MinusOne][usize::from(is_on(0))];
        call.math_op = [DataType::Float, DataType::XFloat32][usize::from(is_on(1))];
        [call.batch_of_pointers, call.fp16_alt, call.fp16_alt_rounds] = [2, 3, 4].map(is_on);
        call
    })
}
