//! What a user sees of a loader's failure: that depends on the program around it, and on the file.

use gemmsmith_schema::FormatSet;
use gemmsmith_target::Host;

use super::Effect;
use crate::installed::name;

/// What a file is to the runtime.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// It is loaded when the runtime starts.
    #[default]
    Master,
    /// It is loaded for the first problem that reaches it.
    Child,
    Mapping,
    /// A child, as a Mapping leads to it.
    MappedChild,
}

impl Role {
    pub fn of(stem: &str) -> Self {
        if name::is_mapping(stem) {
            Self::Mapping
        } else if name::is_upstreams(stem) && !name::is_master(stem) {
            Self::Child
        } else {
            Self::Master
        }
    }
}

/// Where a fault strikes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Setting {
    pub host: Option<&'static Host>,
    pub role: Role,
}

/// The host of all `loaders`, if they have the same.
pub(super) fn host(loaders: FormatSet) -> Option<&'static Host> {
    let first = loaders.oldest()?.host;
    first.filter(|_| loaders.iter().all(|format| format.host == first))
}

impl Setting {
    pub fn consequence(self, effect: Effect) -> String {
        let known = self.host.and_then(|host| in_host(host, self.role, effect));
        known.unwrap_or_else(|| in_any_host(self.role, effect).to_owned())
    }
}

fn in_host(host: &Host, role: Role, effect: Effect) -> Option<String> {
    use Effect::*;
    let Host {
        name,
        without_library,
        failed_search,
        failed_launch,
        ..
    } = host;
    let variable = host.exact_folder_variable;
    Some(match (role, effect) {
        (Role::Master, Throws) => format!("the loader throws std::bad_cast, and {without_library}"),
        (Role::Mapping, Throws) => format!("the loader throws, and {without_library}"),
        (Role::Master, Refuses | NotFound) => {
            format!("no library is loaded, and {without_library}")
        }
        (Role::Child, Throws) => format!(
            "the loader throws std::bad_cast, and {failed_search} for the problems that need that file"
        ),
        (Role::Child, Refuses | Crashes | NotFound) => {
            format!(
                "{name} crashes with a segmentation fault at the first problem that needs that file"
            )
        }
        (_, ThrowsOnSearch) => format!("{failed_search} for the problems that get this far"),
        (_, FailsLaunch) => format!("the solution is chosen, and {failed_launch}"),
        (_, NotFoundByVariable) => {
            format!(
                "{name} looks there in its own installation, but not below {}",
                variable?
            )
        }
        (_, FoundOnlyByVariable) => {
            format!(
                "{name} looks only there, unless {} names this folder",
                variable?
            )
        }
        _ => return None,
    })
}

fn in_any_host(role: Role, effect: Effect) -> &'static str {
    use Effect::*;
    match (role, effect) {
        (Role::MappedChild, _) => "the runtime crashes at a look-up of one of that file's indices",
        (Role::Mapping, Refuses | NotFound) => {
            "tables still work, but every look-up by index fails, and override files have no effect"
        }
        (Role::Child, Refuses | NotFound) => {
            "the runtime throws or crashes at the first problem that needs that file"
        }
        (_, Throws) => "the runtime throws std::bad_cast when it loads this file",
        (_, Refuses) => "the runtime refuses the whole file, and finds no solution in it",
        (_, Crashes) => "the runtime crashes with a segmentation fault when it loads this file",
        (_, NotFound) => "the runtime has no library, and finds no solution",
        (_, NotFoundByVariable | FoundOnlyByVariable) => "the runtime may not find this file",
        (_, Ignored) => "the runtime never opens this file",
        (_, ThrowsOnSearch) => "the runtime throws at the first problem that gets this far",
        (_, CrashesOnUse) => "the runtime crashes at the first problem that gets this far",
        (_, FailsLaunch) => "the runtime chooses the solution, and cannot launch it",
        (_, Undefined) => "the runtime loads the file, and what it then does is undefined",
        (_, Harmless) => "the runtime keeps one of them",
        (_, KeepsDefault) => "the runtime loads the file, and goes on with a default",
        (_, LosesSolutions) => "the runtime never reaches some solutions",
        (_, MergesTables) => {
            "the runtime searches their tables as one, and may pick a slower kernel"
        }
        (_, MisreadsIndices) => "the runtime finds no solution, or the wrong one, for an index",
        (_, ReadsTwin) => "the runtime reads the compressed file instead",
        (_, Overwritten) => "the runtime reads whichever was installed last",
    }
}
