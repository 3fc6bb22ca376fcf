//! The msgpack library that upstream's C++ runtime loads.
//!
//! One model serves all formats. Keys are written in the order of the fields. An `Option` is a key
//! that some loader does not require. Integer types are the loader's own, so a value that it would refuse cannot be held.

mod custom_kernel;
mod decision_tree;
mod names;
mod predicate;
mod size_mapping;
mod solution;

use std::collections::BTreeMap;

use schemars::JsonSchema;

use crate::formats::{Since, Until, required_there};
use crate::values::Number;
use decision_tree::{Feature, Tree};
use predicate::Predicate;
use solution::Solution;

/// One `.dat` file.
#[derive(JsonSchema)]
pub(crate) struct Library {
    /// The solutions that this file's tables refer to.
    solutions: Vec<Solution>,
    /// The tree that leads from a device and a problem to a solution.
    library: Node,
    /// A version, if the build asked for one.
    version: Option<String>,
}

/// A node of the selection tree.
#[derive(JsonSchema)]
#[schemars(tag = "type")]
enum Node {
    /// Tries the rows whose predicate the device meets, in order.
    Hardware { rows: Vec<Row> },
    /// Tries the rows whose predicate the problem meets, in order.
    Problem { rows: Vec<Row> },
    /// Goes on by a property of the problem.
    ProblemMap {
        property: Property,
        map: BTreeMap<String, Node>,
    },
    /// Goes on in the file with this stem, which is loaded on demand.
    Placeholder { value: String },
    /// Searches a table of sizes.
    Matching {
        properties: Vec<Property>,
        table: Vec<MatchingRow>,
        distance: String,
    },
    /// Holds solutions that are only reached by index.
    #[schemars(transform = Since("2024-10"))]
    FreeSize { table: Vec<FreeSizeRow> },
    /// Offers one solution; in Tensile's libraries -1 offers none.
    Single { index: i32 },
    /// Ranks these solutions with a model of their run time.
    #[schemars(transform = Since("rocm-7.1"))]
    Prediction { table: Vec<i32> },
    /// Ranks these solutions with a neural network, which is not held here.
    #[schemars(transform = Since("rocm-7.1"))]
    MLPClassification { table: Vec<i32> },
    /// Ranks solutions by how evenly they fill the device; its table is not held here.
    GranularitySelection,
    /// Takes the solution of the first tree that says yes. TensileLite's trees are not held here.
    #[schemars(transform = Until("rocm-6.4"))]
    DecisionTree {
        #[schemars(transform = Until("rocblas"), transform = required_there)]
        features: Option<Vec<Feature>>,
        #[schemars(transform = Until("rocblas"), transform = required_there)]
        trees: Option<Vec<Tree>>,
        /// What is taken if none does.
        #[schemars(transform = Until("rocblas"), transform = required_there)]
        nullValue: Option<Box<Node>>,
    },
}

/// A branch of the tree.
#[derive(JsonSchema)]
struct Row {
    /// When the branch is taken.
    predicate: Predicate,
    /// Where it leads.
    library: Node,
}

/// Something that is read off a problem.
#[derive(JsonSchema)]
#[schemars(tag = "type")]
enum Property {
    /// The index pattern, which tells the transposes.
    OperationIdentifier,
    /// M.
    FreeSizeA { index: u64 },
    /// N.
    FreeSizeB { index: u64 },
    /// The batch count.
    BatchSize { index: u64 },
    /// K.
    BoundSize { index: u64 },
}

/// A tuned size.
#[derive(JsonSchema)]
struct MatchingRow {
    /// The value of each of the table's properties.
    key: Vec<i64>,
    /// The solution's index.
    index: i32,
    /// Its measured speed.
    speed: Option<Number>,
}

/// A solution outside any size table.
#[derive(JsonSchema)]
struct FreeSizeRow {
    /// The solution's index.
    index: i32,
}
