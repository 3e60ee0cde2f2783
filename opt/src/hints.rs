//! Guesses which flag was meant. It goes by slips of spelling alone, so as never to name a pass that does something else.

/// The known name that `wrong` is a misspelling of, if any.
pub(crate) fn misspelled<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    spirula::nearest_name(wrong, known.filter(|name| is_slip(wrong, name)))
}

/// Whether two names differ only in case, in their dashes, or by a letter or two in words that are long enough for that.
fn is_slip(wrong: &str, name: &str) -> bool {
    let words = |text: &str| Vec::from_iter(text.split(['-', '_']).map(str::to_ascii_lowercase));
    let (wrong, name) = (words(wrong), words(name));
    let is_close = |(wrong, word): (&String, &String)| {
        let slips = match word.len() {
            0..=3 => 0,
            4..=9 => 1,
            _ => 2,
        };
        wrong.len().abs_diff(word.len()) <= slips && strsim::osa_distance(wrong, word) <= slips
    };
    wrong.concat() == name.concat() || wrong.len() == name.len() && wrong.iter().zip(&name).all(is_close)
}
