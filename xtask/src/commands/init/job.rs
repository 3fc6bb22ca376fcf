//! The CI job. It checks every file, which takes seconds and needs no history or name of a branch.

use std::path::Path;

use super::origin::Origin;
use crate::commands::hook::shell_word;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Service {
    /// GitHub Actions
    #[default]
    Github,
    /// GitLab CI
    Gitlab,
}

/// `text` as a string of YAML or TOML, which both read JSON's.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl Service {
    pub fn file(self) -> &'static str {
        match self {
            Self::Github => ".github/workflows/gemmsmith.yml",
            Self::Gitlab => ".gitlab-ci.yml",
        }
    }

    /// `folder` leads from the top of the repository to the settings.
    pub fn job(self, origin: Option<&Origin>, folder: &Path) -> String {
        let install = origin.map(|origin| {
            format!(
                "install --locked --no-default-features {} gemmsmith",
                origin.arguments()
            )
        });
        let folder = Some(folder.to_string_lossy()).filter(|folder| !folder.is_empty());
        match self {
            Self::Github => github(install.as_deref(), folder.as_deref()),
            Self::Gitlab => gitlab(install.as_deref(), folder.as_deref()),
        }
    }
}

fn github(install: Option<&str>, folder: Option<&str>) -> String {
    let mut job = String::from(
        "name: gemmsmith
on: [push, pull_request]
permissions:
  contents: read
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
",
    );
    if let Some(install) = install {
        let command =
            format!("command -v gemmsmith || (rustup update stable && cargo +stable {install})");
        job += &format!(
            "      - uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/gemmsmith
          key: gemmsmith-${{{{ hashFiles('{}') }}}}
      - run: {}
",
            Service::Github.file(),
            quoted(&command)
        );
    }
    job += "      - run: gemmsmith lint --format github\n";
    if let Some(folder) = folder {
        job += &format!("        working-directory: {}\n", quoted(folder));
    }
    job
}

fn gitlab(install: Option<&str>, folder: Option<&str>) -> String {
    let mut job = String::from("gemmsmith:\n");
    let mut script = Vec::new();
    if let Some(install) = install {
        job += "  image: rust:latest
  cache:
    key: {files: [.gitlab-ci.yml], prefix: gemmsmith}
    paths: [.gemmsmith]
    when: always
";
        script.push("export PATH=\"$PWD/.gemmsmith/bin:$PATH\"".to_owned());
        script.push(format!(
            "command -v gemmsmith || cargo {install} --root .gemmsmith"
        ));
    }
    script.extend(folder.map(|folder| format!("cd {}", shell_word(&format!("./{folder}")))));
    script.push("gemmsmith lint".to_owned());
    let lines = script
        .iter()
        .map(|line| format!("    - {}\n", quoted(line)));
    job + "  script:\n" + &String::from_iter(lines)
}
