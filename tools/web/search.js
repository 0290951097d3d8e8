// The search page: ranks the PASSAGES that tools/search.py wrote, and lists them.
(() => {
  const WORD = /\d+(?:\.\d+)+|[α-ω]|[*ₚ]|(?:(?![α-ωₚ])[\p{L}\p{N}])+/gu;
  const SPELLINGS = { ...GREEK, "*": "star", ₚ: "p" };
  const NAMED_FIRST = ["section", "result", "term", "api"];
  const RESULTS_AT_ONCE = 40;
  const EXCERPT_CHARACTERS = 240;

  const stemmer = new Stemmer();
  const stems = new Map();

  // So that "ε*" and "epsilon star", or "rows" and "row", are the same words.
  function stem(word) {
    if (!stems.has(word)) {
      const plain = word.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
      stems.set(word, stemmer.stemWord(SPELLINGS[plain] ?? plain));
    }
    return stems.get(word);
  }

  const wordsOf = (text) => (text.match(WORD) ?? []).map(stem);
  const phraseOf = (text) => wordsOf(text).filter((word) => word !== "the").join(" ");

  // A long word also finds what starts with it.
  const fits = (word, wanted) => (wanted.length > 3 ? word.startsWith(wanted) : word === wanted);

  // BM25's term weight: repeats add less and less, and long passages are marked down.
  function relevance(passage, query, wanted) {
    const title = wordsOf(passage.title);
    const text = wordsOf(passage.text);
    let score = 0;
    for (const word of wanted) {
      const count = (words) => words.filter((other) => fits(other, word)).length;
      const weight = count(text) + 4 * count(title);
      if (weight === 0) return 0;
      score += weight / (weight + 1 + text.length / 200);
    }
    const has = (words) => ` ${words.join(" ")} `.includes(` ${query} `);
    return score / wanted.length + has(title) + has(text) / 2;
  }

  // First what the query names, or begins to name; then the rest, with the API last.
  function rank(passage, typed, query) {
    const names = Object.keys(passage.names);
    const isApi = passage.kind === "api";
    const name = names.find((name) =>
      isApi ? name === typed.replace(/\(\)$/, "") : phraseOf(name) === query,
    );
    // Nobody writes an underscore in a term, so that is an API name before all else.
    if (name && isApi && /[_.]/.test(name)) return { name, tier: -1 };
    if (name) return { name, tier: NAMED_FIRST.indexOf(passage.kind) };
    const begun = names.find((name) => phraseOf(name).startsWith(`${query} `));
    if (begun && passage.kind === "section") return { name: begun, tier: 4 };
    return { tier: passage.url.startsWith("chapters/api") ? 6 : 5 };
  }

  function search(typed) {
    const query = phraseOf(typed);
    const telling = wordsOf(typed).filter((word) => !stopwords.includes(word));
    const wanted = telling.length ? telling : wordsOf(typed);
    if (wanted.length === 0) return [];
    return PASSAGES.map((passage) => {
      const { name, tier } = rank(passage, typed, query);
      return {
        passage,
        tier,
        score: relevance(passage, query, wanted) + (name !== undefined),
        excerpt: () => marked(passage.names[name] || passage.text, wanted, name),
      };
    })
      .filter((result) => result.score > 0)
      .sort((a, b) => a.tier - b.tier || b.score - a.score);
  }

  // The text, from its start if it was named, or else from the first matching sentence.
  function marked(text, wanted, name) {
    const hits = [...text.matchAll(WORD)].filter(([word]) =>
      wanted.some((other) => fits(stem(word), other)),
    );
    const first = name === undefined && hits.length ? hits[0].index : 0;
    const stop = text.lastIndexOf(". ", first);
    const sentence = stop < 0 ? 0 : stop + 2;
    const isFar = first - sentence > EXCERPT_CHARACTERS / 2;
    let at = isFar ? text.lastIndexOf(" ", first - EXCERPT_CHARACTERS / 4) + 1 : sentence;
    const space = text.indexOf(" ", at + EXCERPT_CHARACTERS);
    const end = space < 0 ? text.length : space;
    const parts = [isFar ? "… " : ""];
    for (const { 0: word, index } of hits) {
      if (index < at || index >= end) continue;
      parts.push(text.slice(at, index), element("mark", word));
      at = index + word.length;
    }
    return [...parts, text.slice(at, end), end < text.length ? " …" : ""];
  }

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  function item({ passage, excerpt }) {
    const link = element("a", passage.title);
    link.href = passage.url;
    return element("li", link, element("small", passage.page), element("p", ...excerpt()));
  }

  const typed = new URLSearchParams(location.search).get("q")?.trim();
  if (!typed) return;
  document.querySelectorAll("input[name=q]").forEach((field) => (field.value = typed));
  const results = search(typed);
  const place = document.getElementById("search-results");
  if (results.length === 0) {
    const glossary = element("a", "the glossary");
    glossary.href = "chapters/glossary.html";
    const advice = "Nothing has all of those words. Try fewer, or look in ";
    return place.append(element("p", advice, glossary, "."));
  }
  const summary = element("p");
  const list = element("ol");
  const more = element("button", "Show more");
  function showMore() {
    const start = list.children.length;
    const items = results.slice(start, start + RESULTS_AT_ONCE).map(item);
    list.append(...items);
    summary.textContent = `Showing ${list.children.length} of ${results.length}.`;
    more.hidden = list.children.length === results.length;
    return items[0].querySelector("a");
  }
  more.onclick = () => showMore().focus();
  showMore();
  place.append(summary, list, more);
})();
