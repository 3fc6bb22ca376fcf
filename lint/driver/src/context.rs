//! Looking at files that are not checked, as little as the rules across files allow.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use gemmsmith_lint::{Facts, Finding, Header, Linter, Role, Rule, Tree, is_yaml};
use memchr::memmem;
use rayon::prelude::*;

use crate::input::Input;
use crate::inputs::Inputs;
use crate::policy::Policy;

/// The header of logic, from the two ends of its file where that is enough.
pub fn header(input: &Input) -> Option<Header> {
    if !is_yaml(&input.path) {
        return None;
    }
    if input.is_in_work_tree() {
        let (head, tail) = ends(input).ok()?;
        if !Header::may_begin(&head) {
            return None;
        }
        if let Some(header) = Header::from_ends(&head, &tail) {
            return Some(header);
        }
    }
    Header::from_text(&input.read().ok()?)
}

fn ends(input: &Input) -> io::Result<(Vec<u8>, Vec<u8>)> {
    // Opening a pipe would wait for ever.
    let length = Some(input.path.metadata()?)
        .filter(|each| each.is_file())
        .ok_or(io::ErrorKind::InvalidInput)?
        .len();
    let part = |bytes: usize| vec![0; length.min(bytes as u64) as usize];
    let (mut file, mut head, mut tail) = (
        File::open(&input.path)?,
        part(Header::HEAD_BYTES),
        part(Header::TAIL_BYTES),
    );
    file.read_exact(&mut head)?;
    file.seek(SeekFrom::Start(length - tail.len() as u64))?;
    file.read_exact(&mut tail)?;
    Ok((head, tail))
}

/// The findings of the rules across files, for the checked files of `tree`.
pub fn findings(
    mut tree: Tree,
    inputs: &Inputs,
    linter: &Linter,
    policy: &Policy,
) -> BTreeMap<PathBuf, Vec<Finding>> {
    let consulted = complete(&mut tree, inputs, linter, policy);
    let read = |path: &Path| inputs.find(path).or(consulted.get(path))?.read().ok();
    let mut by_path = tree.check(linter, &inputs.searched, &read);
    for (path, findings) in users_of_changed_kernels(inputs, linter) {
        by_path.entry(path).or_default().extend(findings);
    }
    by_path
}

/// Adds the logic that the checked files have to be compared with, and gives it.
fn complete(
    tree: &mut Tree,
    inputs: &Inputs,
    linter: &Linter,
    policy: &Policy,
) -> BTreeMap<PathBuf, Input> {
    let deleted: Vec<_> = inputs
        .deleted
        .par_iter()
        .filter_map(|input| Some((&input.path, header(input)?)))
        .collect();
    for (path, header) in deleted {
        tree.add_deleted(path, header);
    }
    if !tree.wants_context(linter) {
        return BTreeMap::new();
    }
    let (context, silent, known) = (inputs.context(policy), Linter::new([]), &*tree);
    let facts = |input: Input| {
        let header = header(&input).filter(|header| known.wants_header(header))?;
        let is_needed_whole =
            linter.runs(Rule::KernelNameClash) && known.wants_solutions_of(&header);
        let bytes = is_needed_whole
            .then(|| input.read().ok())
            .flatten()
            .filter(|bytes| known.may_share_a_kernel(bytes));
        let facts = bytes.and_then(|bytes| silent.examine(&input.path, &bytes).facts);
        Some((input, facts.unwrap_or_else(|| Facts::of_header(header))))
    };
    let all: Vec<_> = context.into_par_iter().filter_map(facts).collect();
    let add = |(input, facts): (Input, Facts)| {
        tree.add(input.path.clone(), Role::Context, facts);
        (input.path.clone(), input)
    };
    all.into_iter().map(add).collect()
}

/// What a changed or deleted kernel does to the unchanged logic and configs that name it.
fn users_of_changed_kernels(inputs: &Inputs, linter: &Linter) -> Vec<(PathBuf, Vec<Finding>)> {
    let names = &inputs.changed_kernels;
    if names.is_empty() {
        return Vec::new();
    }
    // Custom kernels' names mostly begin alike, and then one search of a file rules out all.
    let shared = names[0]
        .bytes()
        .enumerate()
        .take_while(|&(at, byte)| {
            names
                .iter()
                .all(|name| name.as_bytes().get(at) == Some(&byte))
        })
        .count();
    let check = |input: &Input| {
        let bytes = input.read().ok()?;
        memmem::find(&bytes, &names[0].as_bytes()[..shared])?;
        names
            .iter()
            .find(|name| memmem::find(&bytes, name.as_bytes()).is_some())?;
        let mut findings = linter.check(&input.path, &bytes);
        findings.retain(|finding| {
            let kernel = finding.diagnosis.kernel.as_ref();
            kernel.is_some_and(|kernel| names.contains(kernel))
        });
        findings.shrink_to_fit();
        (!findings.is_empty()).then(|| (input.path.clone(), findings))
    };
    inputs
        .unchanged()
        .par_iter()
        .filter(|input| is_yaml(&input.path))
        .filter_map(check)
        .collect()
}
