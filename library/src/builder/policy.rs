//! Whether a kernel is persistent, and how it gets its tiles. Logic has two spellings of this.

use gemmsmith_schema::Key;
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::wire::SizeMapping;
use gemmsmith_schema::yaml::Error;

use crate::logic::Parameters;

/// The values of `WorkAssignment`, each with its `StreamK`.
const ASSIGNMENTS: [(&str, i64); 3] = [("StaticGrid", 3), ("DynamicWorkQueue", 4), ("Hybrid", 5)];

#[derive(Clone, Copy)]
pub(super) struct Policy {
    /// In the older spelling; 0 for a kernel with a work group for each tile.
    pub stream_k: i64,
    /// Persistent, but no tile is ever shared.
    pub whole_tiles: bool,
}

impl Policy {
    pub fn read(parameters: &Parameters<'_, '_>) -> Result<Self, Error> {
        let key = Solution::TileProcessingStrategy;
        let policy = if is_renamed(parameters, key.index(), Solution::StreamK.index()) {
            let assignment = parameters
                .get(Solution::WorkAssignment)?
                .unwrap_or(ASSIGNMENTS[0].0);
            let known = ASSIGNMENTS.iter().find(|(name, _)| *name == assignment);
            let &(_, stream_k) = known.ok_or_else(|| {
                parameters.error(
                    Solution::WorkAssignment,
                    "must be StaticGrid, DynamicWorkQueue or Hybrid",
                )
            })?;
            match parameters.require(key)? {
                "None" => Self {
                    stream_k: 0,
                    whole_tiles: false,
                },
                "DataParallel" => Self {
                    stream_k,
                    whole_tiles: true,
                },
                "StreamK" => Self {
                    stream_k,
                    whole_tiles: false,
                },
                _ => return Err(parameters.error(key, "must be None, DataParallel or StreamK")),
            }
        } else {
            let stream_k = parameters.number(Solution::StreamK)?;
            let forced = parameters.get(Solution::StreamKForceDPOnly)?.unwrap_or(0) != 0;
            Self {
                stream_k,
                whole_tiles: forced && stream_k != 0,
            }
        };
        let runtime = parameters.runtime;
        let exists = if policy.whole_tiles {
            runtime.knows(SizeMapping::STREAM_K_FORCE_DP_ONLY)
                && policy.stream_k == ASSIGNMENTS[0].1
        } else {
            runtime.stream_k_modes.contains(&policy.stream_k)
        };
        if exists {
            return Ok(policy);
        }
        let complaint = format!("the {runtime} runtime cannot launch this kind of Stream-K kernel");
        Err(parameters.error_at(Solution::StreamK.index(), complaint))
    }

    pub fn is_persistent(self) -> bool {
        self.stream_k != 0
    }

    pub fn shares_tiles(self) -> bool {
        self.is_persistent() && !self.whole_tiles
    }

    pub fn strategy(self) -> &'static str {
        match self.stream_k {
            0 => "None",
            _ if self.whole_tiles => "DataParallel",
            _ => "StreamK",
        }
    }

    pub fn assignment(self) -> &'static str {
        let found = ASSIGNMENTS.iter().find(|(_, mode)| *mode == self.stream_k);
        found.unwrap_or(&ASSIGNMENTS[0]).0
    }
}

/// Whether the topmost layer that has either of two fields has the `newer`.
fn is_renamed(parameters: &Parameters<'_, '_>, newer: usize, older: usize) -> bool {
    let mut layers = parameters
        .records()
        .map(|record| [newer, older].map(|field| record.node_at(field).is_some()));
    layers
        .find(|has| has.contains(&true))
        .is_some_and(|[has_newer, _]| has_newer)
}

/// The value of a parameter that has two names.
pub(super) fn under_either_name(
    parameters: &Parameters<'_, '_>,
    newer: Key<Solution, i64>,
    older: Key<Solution, i64>,
) -> Result<i64, Error> {
    let key = if is_renamed(parameters, newer.index(), older.index()) {
        newer
    } else {
        older
    };
    Ok(parameters.get(key)?.unwrap_or(0))
}
