//! Laying a comparison out as text or as Markdown.

use gemmsmith_text::html::{escape, escape_content};
use gemmsmith_text::{count, grouped};

/// The characters that GitHub takes in a comment. Bytes are counted, of which there are no fewer.
const COMMENT: usize = 65_536;
/// The lines of each kind that are tried in turn, until the Markdown fits.
const FEWER_LINES: [usize; 4] = [10, 5, 2, 0];

/// A kind of change, how often it occurs, and its first occurrences.
pub struct Section {
    pub title: String,
    pub lines: Vec<String>,
    pub total: usize,
}

/// A file, or something else with a name. Its texts are printable.
pub struct Block {
    pub name: String,
    pub status: String,
    /// What stands for the status where the sections are folded away.
    pub gist: Option<String>,
    pub sections: Vec<Section>,
}

/// A whole comparison.
pub struct Document {
    pub verdict: String,
    pub impact: Vec<Block>,
    pub files: Vec<Block>,
    pub notes: Vec<String>,
}

impl Section {
    pub fn of<T>(title: String, items: &[T], limit: usize, line: impl Fn(&T) -> String) -> Self {
        Self {
            title,
            lines: items.iter().take(limit).map(line).collect(),
            total: items.len(),
        }
    }
}

impl Block {
    pub fn plain(name: String, status: &str) -> Self {
        Self {
            name,
            status: status.to_owned(),
            gist: None,
            sections: Vec::new(),
        }
    }

    fn body(&self) -> String {
        let mut body = String::new();
        for section in &self.sections {
            body.extend(["  ", &section.title, "\n"]);
            for line in section.lines.iter().flat_map(|lines| lines.split('\n')) {
                body.extend(["    ", line, "\n"]);
            }
            if let (1.., more @ 1..) = (section.lines.len(), section.total - section.lines.len()) {
                body += &format!("    ... and {more} more\n");
            }
        }
        body
    }

    /// Inside <pre> with no blank line, nothing of a file's text is read as Markdown.
    fn markdown(&self) -> String {
        let (name, gist) = (
            escape(&self.name),
            self.gist.as_ref().unwrap_or(&self.status),
        );
        let (gist, body) = (escape(gist), escape_content(&self.body()));
        format!(
            "<details><summary><code>{name}</code>: {gist}</summary><pre>\n{body}</pre></details>\n\n"
        )
    }
}

impl Document {
    pub fn text(&self) -> String {
        let mut text = String::new();
        for block in self.files.iter().chain(&self.impact) {
            text += &format!("{}: {}\n{}\n", block.name, block.status, block.body());
        }
        for line in self.notes.iter().chain([&self.verdict]) {
            text.extend([line, "\n"]);
        }
        text
    }

    /// With the blocks that fit into `room`, and how many do not.
    fn markdown(&self, room: usize, cut: &str) -> (String, usize) {
        /// For the line that counts those left out.
        const SPARE: usize = 100;
        let mut page = format!("**{}**\n\n", self.verdict);
        let notes = self.notes.iter().map(String::as_str).chain([cut]);
        let notes = notes.filter(|note| !note.is_empty());
        let end = String::from_iter(notes.map(|note| format!("<p>{}</p>\n", escape_content(note))));
        let mut left_out = 0;
        // The impact leaves half of the room to the files.
        let share = if self.files.is_empty() { 1 } else { 2 };
        for (blocks, room) in [(&self.impact, room / share), (&self.files, room)] {
            let before = left_out;
            for block in blocks.iter().map(Block::markdown) {
                if left_out == before && page.len() + block.len() + end.len() + SPARE <= room {
                    page += &block;
                } else {
                    left_out += 1;
                }
            }
        }
        if left_out > 0 {
            page += &format!("<p>... and {}.</p>\n", count(left_out, "more part"));
        }
        (page + &end, left_out)
    }
}

/// What `document` gives for a limit, or for a lower one if that is too long for a comment. The greatest
/// limit asks for all.
pub fn markdown(limit: usize, document: impl Fn(usize) -> Document) -> String {
    let room = if limit == usize::MAX { limit } else { COMMENT };
    let cut = format!(
        "This was shortened to {} characters; --limit 0 gives all.",
        grouped(COMMENT as u64)
    );
    let (mut page, mut left_out) = document(limit).markdown(room, "");
    for fewer in FEWER_LINES.map(|fewer| fewer.min(limit)) {
        if left_out > 0 {
            (page, left_out) = document(fewer).markdown(room, &cut);
        }
    }
    page
}
