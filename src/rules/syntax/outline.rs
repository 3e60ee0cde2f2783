//! What can be told of an item from its tokens, without parsing it.

use smallvec::SmallVec;

use super::Parsed;
use super::items::{UnreadRule, balanced};
use super::lexer::{Cursor, Token, TokenKind, tokenize_item};
use crate::OpKind;
use crate::drivers::{Member, Need};

/// One item of a file.
#[derive(Default)]
pub(in crate::rules) struct Outline<'s> {
    /// The byte at which it starts.
    pub start: u32,
    /// The name of the def, if it is one that has a name.
    pub def: Option<&'s str>,
    /// The words that may be those of defs and natives that it calls.
    pub calls: Vec<&'s str>,
    /// The names of the rules, without the entries of a family.
    pub names: SmallVec<[&'s str; 2]>,
    /// Every op that one of the rules may start with.
    pub roots: SmallVec<[OpKind; 2]>,
    pub converts: bool,
    /// Whether each rule is greedy, goes one way, and starts with one named op, and the item holds nothing else.
    pub is_plain: bool,
    /// What is known of each rule, if an [index](crate::rules::index) has that.
    pub members: Option<Vec<Member>>,
}

impl<'s> Outline<'s> {
    pub(in crate::rules) fn of_file(text: &'s str) -> Parsed<Vec<Self>> {
        let (mut outlines, mut tokens, mut start) = (Vec::new(), Vec::new(), 0);
        loop {
            tokenize_item(text, start, &mut tokens)?;
            let [_, .., end] = tokens[..] else { return Ok(outlines) };
            outlines.push(Self::of_item(&tokens));
            start = end.span.end;
        }
    }

    fn of_item(tokens: &[Token<'s>]) -> Self {
        // A word in a family's table may be called by way of a placeholder.
        let is_family = tokens[0].text == "for";
        let is_call = |pair: &&[Token]| pair[0].kind == TokenKind::Word && (is_family || pair[1].symbol() == b'(');
        let calls = tokens.windows(2).filter(is_call).map(|pair| pair[0].text).collect();
        let mut outline = Self { start: tokens[0].span.start, calls, ..Self::default() };
        if let [Token { text: "def", .. }, Token { kind: TokenKind::Word, text, .. }, Token { text: "(", .. }, ..] =
            *tokens
            // The cases of a promise are rules.
            && tokens.iter().all(|token| token.text != "keeps")
        {
            return Self { def: Some(text), ..outline };
        }
        outline.is_plain = true;
        let mut has_unknown_root = false;
        let mut start = 0;
        for statement in tokens.split_inclusive(|token| matches!(token.symbol(), b';' | b'{' | b'}')) {
            match statement[0].text {
                "rule" | "convert" => has_unknown_root |= outline.add_rule(&tokens[start..]).is_none(),
                "def" | "use" | "pub" | "legal" | "illegal" => outline.is_plain = false,
                _ => {}
            }
            start += statement.len();
        }
        outline.is_plain &= !tokens.iter().any(|token| matches!(token.text.as_bytes(), [b'?'] | [b'<', b'=', b'>']));
        if has_unknown_root {
            outline.roots = tokens.iter().filter_map(op_named).collect();
        }
        outline.is_plain &= !outline.roots.is_empty();
        outline
    }

    /// Adds the rule that `tokens` start with, and gives its root unless a table has that.
    fn add_rule(&mut self, tokens: &[Token<'s>]) -> Option<OpKind> {
        let converts = tokens[0].text == "convert";
        let colon = tokens.iter().position(|token| token.symbol() == b':').unwrap_or(0);
        let root = after_binding(&tokens[colon + 1..]).first();
        let is_rule = tokens.get(2).is_some_and(|token| matches!(token.text, ":" | "["));
        self.is_plain &= is_rule
            && (self.names.is_empty() || converts == self.converts)
            && tokens[..colon].iter().skip(2).all(|option| option.text != "saturate")
            && root.is_some_and(|root| root.kind == TokenKind::Placeholder || op_named(root).is_some());
        self.converts = converts;
        self.names.extend(tokens.get(1).map(|name| name.text));
        op_named(root?).inspect(|&kind| self.roots.push(kind))
    }
}

fn op_named(token: &Token) -> Option<OpKind> {
    (token.kind == TokenKind::Word && token.text.as_bytes().contains(&b'.')).then(|| OpKind::named(token.text))
}

/// A pattern without the `name @` before it.
fn after_binding<'t, 's>(tokens: &'t [Token<'s>]) -> &'t [Token<'s>] {
    match tokens {
        [_, Token { text: "@", .. }, rest @ ..] => rest,
        _ => tokens,
    }
}

impl UnreadRule<'_> {
    /// What a driver needs to know of a rule of a [plain](Outline::is_plain) item before that is compiled.
    pub(in crate::rules) fn member(&self) -> Member {
        let (root, need) = root_and_need(&self.tokens).expect("a table of a lazy file gives each rule one op");
        Member { root, need, benefit: self.head.options.benefit.try_into().unwrap_or(i32::MAX) }
    }
}

/// The op that a pattern starts with, and something that must define one of its operands.
fn root_and_need(pattern: &[Token]) -> Option<(OpKind, Option<Need>)> {
    let cursor = &mut Cursor { tokens: after_binding(pattern), position: 0, depth: 0 };
    let root = op_named(&cursor.next())?;
    let mut need = None;
    let mut has_operand = cursor.eat("(") && !cursor.at(")");
    while has_operand {
        // An op is rarer than a constant.
        need = match (need, need_of(balanced(cursor, true).ok()?)) {
            (Some(Need::Op(_)), Some(Need::Constant)) | (_, None) => need,
            (_, next) => next,
        };
        has_operand = cursor.eat(",") && !cursor.at(")");
    }
    Some((root, need))
}

fn need_of(operand: &[Token]) -> Option<Need> {
    if operand.iter().any(|token| matches!(token.text, "|" | "=")) || operand.last()?.text == "..." {
        return None;
    }
    match after_binding(operand) {
        [Token { text: "const", .. }, Token { text: "(", .. }, scalar, ..] if scalar.text != "[" => {
            Some(Need::Constant)
        }
        [Token { kind: TokenKind::Number, .. } | Token { text: "-" | "true" | "false", .. }, ..] => {
            Some(Need::Constant)
        }
        tokens => op_named(tokens.first()?).map(Need::Op),
    }
}
