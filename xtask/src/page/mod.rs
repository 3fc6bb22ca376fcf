//! One HTML page, with no script and nothing to fetch. All text that it is given stays text.

mod colours;
mod drawing;
mod marked;

use std::collections::BTreeSet;
use std::path::Path;

use gemmsmith_library::commit::{self, Kind};
use gemmsmith_text::html::escape;
use gemmsmith_text::printable;

pub use self::colours::Colouring;
pub use self::drawing::{Detail, Drawing};
pub use self::marked::Mark;

const STYLE: &str = include_str!("style.css");

const PAGE: Kind = Kind::new("an HTML page", |bytes| {
    let text = bytes.trim_ascii_start();
    let starts_with = |tag: &[u8]| {
        text.get(..tag.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(tag))
    };
    starts_with(b"<!doctype html") || starts_with(b"<html")
});

pub struct Page {
    title: String,
    body: String,
    /// A link to each heading.
    contents: Vec<String>,
    /// The rows and columns of the tiles on its maps.
    tiles: BTreeSet<[u64; 2]>,
    has_maps: bool,
    /// How the maps are coloured when the page opens.
    pub colouring: Colouring,
}

/// A cell of a table.
pub struct Field(String);

fn text(text: &str) -> String {
    escape(&printable(text))
}

impl Field {
    pub fn text(content: impl AsRef<str>) -> Self {
        Self(format!("<td>{}", text(content.as_ref())))
    }

    /// Set flush right.
    pub fn number(content: impl ToString) -> Self {
        Self(format!("<td class=r>{}", text(&content.to_string())))
    }

    /// A name or a command, which may break anywhere.
    pub fn code(content: impl AsRef<str>) -> Self {
        Self(format!("<td><code>{}</code>", text(content.as_ref())))
    }

    /// Leads to the [`Page::subheading`] with this number.
    pub fn link(content: &str, number: usize) -> Self {
        Self(format!("<td><a href=\"#m{number}\">{}</a>", text(content)))
    }

    /// Folded if there are many.
    pub fn lines(lines: &[String]) -> Self {
        const UNFOLDED: usize = 6;
        let joined = Vec::from_iter(lines.iter().map(|line| text(line))).join("<br>");
        Self(match lines.len() {
            ..=UNFOLDED => format!("<td>{joined}"),
            count => format!("<td><details><summary>{count}</summary>{joined}</details>"),
        })
    }
}

/// Refuses a target that [`Page::write`] would refuse, before the work is done.
pub fn check_target(target: &Path, inputs: &[&Path]) -> anyhow::Result<()> {
    commit::check_target(target, PAGE, inputs).map_err(cannot_run)
}

/// An error that names a file would be taken for a fault of an input, with its status.
fn cannot_run(error: gemmsmith_library::Error) -> anyhow::Error {
    anyhow::anyhow!("{error}")
}

impl Page {
    pub fn new(title: &str) -> Self {
        Self {
            title: text(title),
            body: String::new(),
            contents: Vec::new(),
            tiles: BTreeSet::new(),
            has_maps: false,
            colouring: Colouring::Tile,
        }
    }

    /// The bar at the top leads to it.
    pub fn heading(&mut self, heading: &str) {
        let (number, heading) = (self.contents.len(), text(heading));
        self.body += &format!("<h2 id=\"s{number}\">{heading}</h2>\n");
        self.contents
            .push(format!("<a href=\"#s{number}\">{heading}</a>"));
    }

    /// With a `number`, a [`Field::link`] can lead to it.
    pub fn subheading(&mut self, heading: &str, number: Option<usize>) {
        let id = number.map(|number| format!(" id=\"m{number}\""));
        self.body += &format!("<h3{}>{}</h3>\n", id.unwrap_or_default(), text(heading));
    }

    pub fn paragraph(&mut self, paragraph: &str) {
        self.body += &format!("<p>{}</p>\n", text(paragraph));
    }

    /// In small print.
    pub fn remark(&mut self, remark: &str) {
        self.body += &format!("<small>{}</small>\n", text(remark));
    }

    /// A column's head stands flush right if its first field does.
    pub fn table(&mut self, head: &[&str], rows: impl IntoIterator<Item = Vec<Field>>) {
        let mut rows = rows.into_iter().peekable();
        self.body += "<div class=wide><table>";
        if !head.is_empty() {
            self.body += "<tr>";
        }
        for (column, name) in head.iter().enumerate() {
            let first = rows.peek().and_then(|row| row.get(column));
            let is_number = first.is_some_and(|field| field.0.starts_with("<td class=r>"));
            self.body += if is_number { "<th class=r>" } else { "<th>" };
            self.body += &text(name);
        }
        for row in rows {
            self.body += "\n<tr>";
            self.body.extend(row.into_iter().map(|field| field.0));
        }
        self.body += "</table></div>\n";
    }

    /// Says how maps are read.
    pub fn key_to_maps(&mut self) {
        self.paragraph(
            "M runs to the right and N upwards. Each cell is the runtime's choice for exactly that \
             size; point at it for its solution. A dot marks a tuned size, and a dash one without a \
             solution. Tiles go from violet to red as they grow, and are darker where they are longer \
             in M than in N. Distance is the greatest factor between M, N, K or the batch and that \
             of the row that answers. Nothing here is a measured time.",
        );
    }

    /// Maps side by side, above one legend of their tiles.
    pub fn maps(&mut self, drawings: &[&Drawing]) {
        self.has_maps = true;
        self.body += "<div class=maps>";
        self.body.extend(drawings.iter().map(|each| &*each.html));
        let tiles = BTreeSet::from_iter(drawings.iter().flat_map(|each| each.tiles.clone()));
        self.body += &format!("</div>{}\n", colours::tile_legend(&tiles));
        self.tiles.extend(tiles);
    }

    /// About the bytes that it has so far.
    pub fn bytes(&self) -> usize {
        STYLE.len() + self.body.len()
    }

    pub fn write(self, target: &Path, inputs: &[&Path]) -> anyhow::Result<()> {
        commit::write_files(&[self.into_output(target)], inputs).map_err(cannot_run)?;
        eprintln!("Wrote {}", target.display());
        Ok(())
    }

    pub fn into_output(self, path: &Path) -> commit::Output<'_> {
        let Self { title, body, .. } = &self;
        let (colours, contents) = (colours::style(&self.tiles), self.contents.concat());
        let switch = self.has_maps.then(|| self.colouring.switch());
        let text = format!(
            "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
             <meta name=\"viewport\" content=\"width=device-width\"><title>{title}</title>\n\
             <style>{STYLE}{colours}</style>\n<h1>{title}</h1>\n\
             <nav><div>{contents}</div>{}</nav>\n{body}</html>\n",
            switch.unwrap_or_default()
        );
        commit::Output {
            path,
            kind: PAGE,
            text,
        }
    }
}
