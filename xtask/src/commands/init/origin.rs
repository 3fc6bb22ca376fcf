//! Where a CI job gets gemmsmith.

use std::path::Path;

use xshell::{Shell, cmd};

use crate::commands::hook::shell_word;

#[derive(Debug, PartialEq, Eq)]
pub enum Origin {
    Registry {
        version: String,
    },
    Git {
        address: String,
        commit: Option<String>,
    },
}

impl Origin {
    pub fn named(address: &str) -> Self {
        Self::git(address, None)
    }

    /// A token in the address must not end up in a tracked file.
    fn git(address: &str, commit: Option<&str>) -> Self {
        let public = (address.split_once("://"))
            .filter(|(scheme, _)| scheme.starts_with("http"))
            .and_then(|(scheme, rest)| {
                let at = rest.split('/').next()?.rfind('@')?;
                Some(format!("{scheme}://{}", &rest[at + 1..]))
            });
        // Cargo takes no `host:path`.
        let as_url = || {
            let (host, path) = address.split_once(':')?;
            (!host.contains('/') && !path.starts_with("//")).then(|| format!("ssh://{host}/{path}"))
        };
        Self::Git {
            address: public.or_else(as_url).unwrap_or_else(|| address.to_owned()),
            commit: commit.map(str::to_owned),
        }
    }

    /// By cargo's record of what it installed, or else by the checkout that the program lies in.
    pub fn of_this_program() -> Option<Self> {
        let program = std::env::current_exe().ok()?;
        let record = std::fs::read_to_string(program.parent()?.with_file_name(".crates.toml"));
        match record {
            Ok(record) => Self::recorded(&record),
            Err(_) => Self::of_checkout(program.parent()?),
        }
    }

    /// From a line such as `"gemmsmith 0.1.0 (git+ADDRESS#COMMIT)" = ["gemmsmith"]`.
    fn recorded(record: &str) -> Option<Self> {
        let line = record
            .lines()
            .find_map(|line| line.strip_prefix("\"gemmsmith "))?;
        let (version, source) = line.split_once(")\"")?.0.split_once(" (")?;
        match source.split_once('+')? {
            ("git", source) => {
                let (address, commit) = source.rsplit_once('#')?;
                Some(Self::git(address.split('?').next()?, Some(commit)))
            }
            ("path", source) => Self::of_checkout(Path::new(source.strip_prefix("file://")?)),
            _ => Some(Self::Registry {
                version: version.to_owned(),
            }),
        }
    }

    /// The last commit that a checkout of gemmsmith has in common with its remote.
    fn of_checkout(folder: &Path) -> Option<Self> {
        let shell = Shell::new().ok()?;
        shell.change_dir(gemmsmith_xtask_core::checkout::root_above(folder)?);
        let ask = |words: &[&str]| cmd!(shell, "git {words...}").ignore_stderr().read().ok();
        let address =
            ask(&["remote", "get-url", "origin"]).filter(|address| address.contains(':'))?;
        Some(Self::git(
            &address,
            ask(&["merge-base", "HEAD", "origin/HEAD"]).as_deref(),
        ))
    }

    /// The arguments of `cargo install`.
    pub fn arguments(&self) -> String {
        match self {
            Self::Registry { version } => format!("--version {}", shell_word(version)),
            Self::Git { address, commit } => {
                let commit = commit
                    .iter()
                    .map(|commit| format!(" --rev {}", shell_word(commit)));
                format!("--git {}{}", shell_word(address), String::from_iter(commit))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargos_record_gives_the_source_without_its_token() {
        let arguments = |source: &str| {
            let record = format!("[v1]\n\"gemmsmith 0.1.0 ({source})\" = [\"gemmsmith\"]\n");
            Origin::recorded(&record).unwrap().arguments()
        };
        assert_eq!(
            arguments("git+https://me:secret@example.invalid/g.git?branch=main#0a1b"),
            "--git https://example.invalid/g.git --rev 0a1b"
        );
        assert_eq!(
            arguments("registry+https://example.invalid"),
            "--version 0.1.0"
        );
        assert_eq!(
            Origin::named("git@example.invalid:a/g.git").arguments(),
            "--git ssh://git@example.invalid/a/g.git"
        );
    }
}
