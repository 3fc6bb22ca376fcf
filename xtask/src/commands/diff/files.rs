//! Comparing one pair of files.

use std::path::Path;

use gemmsmith_library::builder::is_left_out;
use gemmsmith_library::catalog::{Catalog, Defaults, Kind, Parameters};
use gemmsmith_library::diff::Diff;
use gemmsmith_library::{Error, Format, is_library};
use gemmsmith_lint::{is_assembly, is_yaml};

use super::pairs::Pair;
use super::report::{Content, FileReport, Status};
use super::side::Side;

pub struct Comparison<'c> {
    pub sides: &'c [Side; 2],
    pub runtime: Option<Format>,
    /// Those of each side's overlay.
    pub defaults: &'c [Defaults; 2],
}

type Work<'w> = dyn FnMut(Option<&mut Catalog<'_>>) -> Result<Option<FileReport>, Error> + 'w;

impl Comparison<'_> {
    /// `None` if there is nothing to tell. The path of logic counts too, since a build goes by it.
    pub fn of(&self, pair: Pair<'_>) -> Result<Option<FileReport>, Error> {
        let report = self.of_contents(pair)?;
        let [Some(old), Some(new)] = pair.names else {
            return Ok(report);
        };
        if old == new || pair.is_copy || !is_yaml(new) {
            return Ok(report);
        }
        // Other YAML need not be valid, and damage that both sides share is lint's to tell.
        let Ok(Some((_, runtime))) = self.sides[1].shelf(new, self.runtime) else {
            return Ok(report);
        };
        let report = report.unwrap_or_else(|| FileReport {
            moved_from: Some(self.sides[0].shown(old)),
            names: pair.names.map(Option::<&_>::cloned),
            ..FileReport::new(
                &self.sides[1].shown(new),
                Content::Logic,
                Status::Changed,
                Some(Diff::default()),
            )
        });
        let [before, after] = [old, new].map(|name| is_left_out(name, runtime));
        Ok(Some(FileReport {
            left_out: (before != after).then_some(after),
            ..report
        }))
    }

    /// `None` if neither side holds logic, a kernel or a library there, or both hold the same bytes.
    fn of_contents(&self, pair: Pair<'_>) -> Result<Option<FileReport>, Error> {
        let (sides, names) = (self.sides, pair.names);
        let is_same = |(old, new): (_, _)| sides[0].is_same_object(old, &sides[1], new);
        let paths = names.map(|name| name.map(|it| it.as_path()));
        if !pair.is_copy && paths[0].zip(paths[1]).is_some_and(is_same) {
            return Ok(None);
        }
        let read = |side: usize| names[side].map(|name| sides[side].read(name)).transpose();
        let contents = [read(0)?, read(1)?];
        // One master against another is compared with its children, which may differ when it does not.
        if !pair.is_copy && contents[0] == contents[1] && sides[0].is_folder() {
            return Ok(None);
        }
        let file = |side: usize| names[side].zip(contents[side].as_ref());
        let with_catalog = |side: usize, work: &mut Work<'_>| match file(side) {
            Some((name, bytes)) => sides[side].with_catalog(name, bytes, &mut |mut catalog| {
                if let Some(catalog) = &mut catalog {
                    catalog.assume(self.runtime);
                    catalog.fill_in(&self.defaults[side]);
                }
                work(catalog)
            }),
            None => work(None),
        };
        let shown = |side: usize| names[side].map(|name| sides[side].shown(name));
        let path = shown(1).or(shown(0)).unwrap_or_default();
        let is_named_alike =
            is_library(Path::new(&shown(0).unwrap_or_default())) == is_library(Path::new(&path));
        let is_equal = !pair.is_copy && is_named_alike && contents[0] == contents[1];
        let report = if is_assembly(Path::new(&path)) {
            let values = |side: usize| {
                let read = |(name, bytes): (_, &Vec<u8>)| {
                    Parameters::of_custom_kernel(&sides[side].full_name(name), bytes)
                };
                file(side)
                    .map(|(name, bytes)| (name.as_path(), bytes))
                    .map_or(Ok(None), read)
            };
            of_kernels(&path, values(0)?, values(1)?)
        } else {
            with_catalog(0, &mut |mut old| {
                if is_equal && old.as_ref().is_some_and(|old| !old.has_children()) {
                    return Ok(None);
                }
                with_catalog(1, &mut |new| {
                    of_catalogs(&path, old.as_deref_mut(), new, pair.is_copy)
                })
            })?
        };
        Ok(report.map(|report| {
            let source = shown(0).filter(|_| report.changes.is_some() && names[0] != names[1]);
            let own = [names[0].filter(|_| !pair.is_copy), names[1]];
            FileReport {
                moved_from: source.clone().filter(|_| !pair.is_copy),
                copied_from: source.filter(|_| pair.is_copy),
                names: own.map(Option::<&_>::cloned),
                ..report
            }
        }))
    }
}

fn of_kernels(path: &str, old: Option<Parameters>, new: Option<Parameters>) -> Option<FileReport> {
    let (status, changes) = match (old, new) {
        (None, None) => return None,
        (None, Some(_)) => (Status::Added, None),
        (Some(_), None) => (Status::Removed, None),
        (Some(old), Some(new)) => (Status::Changed, Some(Diff::of_values(&old, &new))),
    };
    Some(FileReport::new(
        path,
        Content::CustomKernel,
        status,
        changes,
    ))
}

fn of_catalogs(
    path: &str,
    old: Option<&mut Catalog<'_>>,
    new: Option<&mut Catalog<'_>>,
    is_copy: bool,
) -> Result<Option<FileReport>, Error> {
    let kind = old.as_ref().map(|old| old.kind);
    let content = match kind.or(new.as_ref().map(|new| new.kind)) {
        Some(Kind::CodeObject { .. }) => Content::CodeObject,
        Some(Kind::Logic) => Content::Logic,
        Some(Kind::Library) => Content::Library,
        _ => Content::Other,
    };
    let (status, changes, summary) = match (old, new) {
        (None, None) => return Ok(None),
        (Some(_), None) if is_copy => return Ok(None),
        (None, Some(new)) => (Status::Added, None, Some(new.summary()?)),
        (Some(old), None) => (Status::Removed, None, Some(old.summary()?)),
        (Some(old), Some(new)) if old.kind.name() != new.kind.name() => {
            let cause = match (old.kind, new.kind) {
                (Kind::Logic, Kind::Library) | (Kind::Library, Kind::Logic) => {
                    "logic cannot be compared with a library; build it first".to_owned()
                }
                (old, new) => format!(
                    "files of two kinds cannot be compared: {} and {}",
                    old.name(),
                    new.name()
                ),
            };
            return Err(Error::about(Path::new(path), cause));
        }
        (Some(old), Some(new)) if is_copy => {
            let summary = new.summary()?;
            (Status::Added, Some(Diff::between(old, new)?), Some(summary))
        }
        (Some(old), Some(new)) => (Status::Changed, Some(Diff::between(old, new)?), None),
    };
    Ok(Some(FileReport {
        summary,
        ..FileReport::new(path, content, status, changes)
    }))
}
