//! hipblaslt-bench's flags that say how it runs a problem, and so do not change the problem.

use clap::{Arg, ArgAction, ArgMatches, Command};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Value,
    Switch,
    /// A switch for what every benchmark here does anyway.
    AlwaysOn,
}

/// The long spelling is the id too; its dashes keep it apart from the ids of a command's own flags.
const FLAGS: [(&str, Option<char>, Kind); 30] = [
    ("--iters", Some('i'), Kind::Value),
    ("--cold_iters", Some('j'), Kind::Value),
    ("--function", Some('f'), Kind::Value),
    ("--api_method", None, Kind::Value),
    ("--algo_method", None, Kind::Value),
    ("--solution_index", None, Kind::Value),
    ("--requested_solution", None, Kind::Value),
    ("--initialization", None, Kind::Value),
    ("--rotating", None, Kind::Value),
    ("--device", None, Kind::Value),
    ("--splitk", None, Kind::Value),
    ("--wgm", None, Kind::Value),
    ("--workspace", None, Kind::Value),
    ("--scale_type", None, Kind::Value),
    ("--lde", None, Kind::Value),
    ("--stride_e", None, Kind::Value),
    ("--activation_arg1", None, Kind::Value),
    ("--activation_arg2", None, Kind::Value),
    ("--bias_stride", None, Kind::Value),
    ("--int4_encoding", None, Kind::Value),
    ("--sm_count_target", None, Kind::Value),
    ("--uniform_summation_order", None, Kind::Switch),
    ("--flush", None, Kind::Switch),
    ("--print_kernel_info", None, Kind::Switch),
    ("--c_equal_d", None, Kind::Switch),
    ("--use_user_args", None, Kind::Switch),
    ("--log_function_name", None, Kind::Switch),
    ("--HMM", None, Kind::Switch),
    ("--verify", Some('v'), Kind::AlwaysOn),
    ("--use_gpu_timer", None, Kind::AlwaysOn),
];

/// Each way to write a flag, without its dashes.
pub(crate) fn names() -> impl Iterator<Item = String> {
    let longs = FLAGS.iter().map(|(long, ..)| long[2..].to_owned());
    let shorts = FLAGS.iter().filter_map(|&(_, short, _)| short);
    longs.chain(shorts.map(String::from))
}

/// Lets a command take a pasted command line of hipblaslt-bench.
///
/// Flatten it last: a spelling that the command has already keeps the command's meaning.
pub struct RunFlags {
    ignored: Vec<&'static str>,
}

impl RunFlags {
    /// Says which flags were given in vain.
    pub fn note(&self) {
        if !self.ignored.is_empty() {
            let flags = self.ignored.join(", ");
            eprintln!("note: these flags of hipblaslt-bench are ignored: {flags}");
        }
    }
}

impl clap::Args for RunFlags {
    fn augment_args(mut command: Command) -> Command {
        for (id, short, kind) in FLAGS {
            let long = id.trim_start_matches('-');
            let has = |is_it: &dyn Fn(&Arg) -> bool| command.get_arguments().any(is_it);
            if has(&|own| own.get_long() == Some(long)) {
                continue;
            }
            let short = short.filter(|_| !has(&|own| own.get_short() == short));
            let flag = Arg::new(id).long(long).short(short).hide(true);
            command = command.arg(match kind {
                Kind::Value => flag
                    .action(ArgAction::Append)
                    .value_name("VALUE")
                    .allow_negative_numbers(true),
                Kind::Switch | Kind::AlwaysOn => flag.action(ArgAction::Count),
            });
        }
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for RunFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let ignored = FLAGS
            .into_iter()
            .filter(|&(long, _, kind)| kind != Kind::AlwaysOn && was_given(matches, long));
        Ok(Self {
            ignored: ignored.map(|(long, ..)| long).collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

fn was_given(matches: &ArgMatches, id: &str) -> bool {
    matches.ids().any(|each| each == id)
        && matches.value_source(id) == Some(clap::parser::ValueSource::CommandLine)
}
