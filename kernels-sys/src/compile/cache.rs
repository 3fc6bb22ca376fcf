//! Compiled kernels on disk, keyed by all that went into them.
//!
//! An entry is renamed into place whole and carries a checksum, so processes can share the folder,
//! and a damaged entry is only a miss. A folder that cannot be written costs time and nothing else.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::{Result, Sources};

const FORMAT: &[u8] = b"gemmsmith kernel cache 1\n";
const EXTENSION: &str = "kernel";
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(super) struct Cache {
    folder: Option<PathBuf>,
    sources: Xxh3,
    swept: Once,
}

pub(super) fn default_folder() -> Option<PathBuf> {
    let variable = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let of_user = || variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    let root = variable("GEMMSMITH_CACHE_DIR").or_else(|| Some(of_user()?.join("gemmsmith")))?;
    Some(root.join("kernels"))
}

impl Cache {
    pub(super) fn new(folder: Option<PathBuf>, sources: &Sources) -> Self {
        let mut hasher = Xxh3::new();
        for (path, text) in sources.files() {
            absorb(&mut hasher, &[path, text]);
        }
        Self {
            folder,
            sources: hasher,
            swept: Once::new(),
        }
    }

    /// `inputs` must hold all that the result depends on, apart from the sources.
    pub(super) fn get_or_build(
        &self,
        inputs: &[&str],
        build: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let Some(folder) = &self.folder else {
            return build();
        };
        let mut key = self.sources.clone();
        absorb(&mut key, inputs);
        let path = folder.join(format!("{:032x}.{EXTENSION}", key.digest128()));
        if let Some(image) = read(&path) {
            return Ok(image);
        }
        let image = build()?;
        if write(folder, &path, &image).is_ok() {
            self.swept.call_once(|| sweep(folder));
        }
        Ok(image)
    }
}

fn absorb(hasher: &mut Xxh3, texts: &[&str]) {
    for text in texts {
        hasher.update(&(text.len() as u64).to_le_bytes());
        hasher.update(text.as_bytes());
    }
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let entry = fs::read(path).ok()?;
    let (checksum, image) = entry.strip_prefix(FORMAT)?.split_first_chunk()?;
    (xxh3_128(image) == u128::from_le_bytes(*checksum)).then(|| image.into())
}

fn write(folder: &Path, path: &Path, image: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&[FORMAT, &xxh3_128(image).to_le_bytes(), image].concat())?;
    file.persist(path)?;
    Ok(())
}

/// Removes old entries, which edits and upgrades leave behind.
fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let written = entry.metadata().and_then(|metadata| metadata.modified());
        let expired = written.is_ok_and(|written| written + LIFETIME < SystemTime::now());
        if expired
            && entry
                .path()
                .extension()
                .is_some_and(|extension| extension == EXTENSION)
        {
            // Another process may have been quicker.
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get(folder: &Path, key: &str, image: &[u8]) -> Vec<u8> {
        let cache = Cache::new(Some(folder.into()), &Sources::embedded());
        cache.get_or_build(&[key], || Ok(image.into())).unwrap()
    }

    #[test]
    fn a_damaged_entry_is_built_again() {
        let folder = tempfile::tempdir().unwrap();
        let damages: [fn(&mut Vec<u8>); 3] = [
            Vec::clear,
            |entry| entry.truncate(30),
            |entry| *entry.last_mut().unwrap() ^= 1,
        ];
        assert_eq!(get(folder.path(), "key", b"first"), b"first");
        assert_eq!(get(folder.path(), "key", b"unused"), b"first");
        let path = fs::read_dir(&folder)
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        for (round, damage) in (0..).zip(damages) {
            let mut entry = fs::read(&path).unwrap();
            damage(&mut entry);
            fs::write(&path, entry).unwrap();
            assert_eq!(get(folder.path(), "key", &[round]), [round]);
            assert_eq!(get(folder.path(), "key", b"unused"), [round]);
        }
    }

    #[test]
    fn concurrent_writers_never_expose_a_mixture() {
        let folder = tempfile::tempdir().unwrap();
        std::thread::scope(|scope| {
            for writer in 0..8 {
                let folder = folder.path();
                scope.spawn(move || {
                    for key in 0..20 {
                        let image = get(folder, &key.to_string(), &[writer; 100_000]);
                        assert_eq!(image, [image[0]; 100_000]);
                    }
                });
            }
        });
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 20);
    }

    #[test]
    fn a_folder_that_cannot_be_made_only_disables_the_cache() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert_eq!(get(file.path(), "key", b"one"), b"one");
        assert_eq!(get(file.path(), "key", b"two"), b"two");
    }
}
