//! The values of a hand-written kernel.

use std::path::Path;

use gemmsmith_schema::keys::KernelMetadata;
use gemmsmith_schema::{File, metadata_blocks, yaml};
use xxhash_rust::xxh3::Xxh3;

use super::logic::add_layers;
use super::{Parameter, Parameters};
use crate::logic::{Layers, digest, kernel_config};
use crate::{Error, Format};

impl Parameters {
    /// The keys of a kernel's `custom.config`, and digests of its other metadata and of its code. `None`
    /// for assembly without metadata.
    pub fn of_custom_kernel(path: &Path, bytes: &[u8]) -> Result<Option<Self>, Error> {
        if memchr::memmem::find(bytes, b".amdgpu_metadata").is_none() {
            return Ok(None);
        }
        read(bytes)
            .map(Some)
            .map_err(|error| Error::within(path, bytes, error))
    }
}

fn read(bytes: &[u8]) -> Result<Parameters, yaml::Error> {
    let (text, mut values) = (yaml::decode(bytes)?, Vec::new());
    let shown = |digest: u64| format!("{digest:016x}").into();
    let file = File::assembly(text)?;
    let mut others = 0;
    for root in file.roots() {
        if let Some(config) = kernel_config::config(root)?.filter(|_| values.is_empty()) {
            add_layers(&mut values, &Layers::alone(&config, Format::NEWEST), |_| {
                true
            });
        }
        root.for_each_entry(&mut |key, _, node| {
            if key != KernelMetadata::custom_config.field().name {
                others = digest::with_entry(others, key, digest::node(node));
            }
        });
    }
    // A default that is stated here still overrides the solution's value.
    values.iter_mut().for_each(|each| each.field = None);
    let (mut code, mut start) = (Xxh3::new(), 0);
    for block in metadata_blocks(text)? {
        add_code(&text[start..block.start()], &mut code);
        start = block.end();
    }
    add_code(&text[start..], &mut code);
    values.push(Parameter::stated(
        "digest of the code",
        shown(code.digest()),
    ));
    values.push(Parameter::stated(
        "digest of the other metadata",
        shown(others),
    ));
    Ok(Parameters::new(values))
}

/// Comments, indentation and blank lines are no code.
fn add_code(text: &str, code: &mut Xxh3) {
    let mut is_in_comment = false;
    for mut rest in text.split(['\n', '\r']) {
        let mut has_words = false;
        while !rest.is_empty() {
            if is_in_comment {
                let end = rest.split_once("*/");
                (is_in_comment, rest) = end.map_or((true, ""), |(_, after)| (false, after));
                continue;
            }
            let marks = ["//", "/*", ";"].into_iter();
            let first = marks
                .filter_map(|mark| Some((rest.find(mark)?, mark)))
                .min();
            let (end, mark) = first.unwrap_or((rest.len(), ""));
            for word in rest[..end].split_whitespace() {
                code.update(word.as_bytes());
                code.update(b" ");
                has_words = true;
            }
            is_in_comment = mark == "/*";
            rest = if is_in_comment { &rest[end + 2..] } else { "" };
        }
        if has_words {
            code.update(b"\n");
        }
    }
}
