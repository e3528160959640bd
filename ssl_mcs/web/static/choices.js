// Which classes are offered for a row, and on which keys.

const MOST = 9;

const folded = (text) =>
  text
    .toLowerCase()
    .replace(/[\s_-]+/g, " ")
    .trim();

/** Return how well typed letters fit a name: the lower the better, and null if not at all. */
function misfit(typed, name) {
  const [letters, whole] = [folded(typed), folded(name)];
  const words = whole.split(" ");
  if (name === typed) return 0;
  if (whole === letters) return 1;
  if (whole.startsWith(letters)) return 2;
  if (letters.split(" ").every((part) => words.some((word) => word.startsWith(part)))) return 3;
  return whole.includes(letters) ? 4 : null;
}

/** Digits are keys unless a class's name could begin with one. A class of one digit is its own key. */
function withKeys(choices, names) {
  if (names.every((name) => /^\d$/.test(name)))
    return choices.map((choice) => ({ ...choice, key: choice.name }));
  if (names.some((name) => /^\d/.test(name))) return choices;
  return choices.map((choice, place) => ({ ...choice, key: String(place + 1) }));
}

/** Return the choices before anything is typed: the suggested ones, or else all in order if they are few. */
export function firstChoices(suggested, names) {
  if (!suggested.length && names.length > MOST + 1) return [];
  const others = names.filter((name) => !suggested.some((choice) => choice.name === name));
  const choices = [...suggested, ...others.map((name) => ({ name }))];
  const areDigits = names.every((name) => /^\d$/.test(name));
  return withKeys(areDigits ? choices : choices.slice(0, MOST), names);
}

/** Return the classes that fit what is typed, the likelier first among equals, and then a new one. */
export function typedChoices(typed, suggested, names) {
  const ordered = [...new Set([...suggested.map((choice) => choice.name), ...names])];
  const fitting = ordered
    .map((name) => ({ name, misfit: misfit(typed, name) }))
    .filter((choice) => choice.misfit !== null)
    .toSorted((a, b) => a.misfit - b.misfit)
    .slice(0, MOST);
  return names.includes(typed) ? fitting : [...fitting, { name: typed, isNew: true }];
}
