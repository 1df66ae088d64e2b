// Reading a card as people type it: "10h", "TH", "♥10", "ten of hearts", "joker", or only a rank or a suit.

const RANKS = "A23456789TJQK";
const RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king".split(" ");
const SUITS = { S: /spades?|[♠♤]/g, H: /hearts?|[♥♡❤]/g, D: /diamonds?|[♦♢]/g, C: /clubs?|[♣♧]/g };

/** Returns a test for a card, or null if the text names none. */
export function readTypedCard(typed) {
  let text = typed.normalize("NFKC").toLowerCase();
  if (/^\W*(the )?(jk|jokers?)\W*$|🃏/.test(text)) return (card) => card === "JK";
  for (const [suit, spellings] of Object.entries(SUITS)) text = text.replace(spellings, ` ${suit} `);
  for (const [index, word] of RANK_WORDS.entries()) text = text.replace(new RegExp(`${word}(e?s\\b)?`), RANKS[index]);
  text = text.replace("10", "T").replace(/\b(the|of)\b|[^\p{L}\p{N}]/gu, "");

  const found = /^(?<rank>[A2-9TJQK])?(?<suit>[SHDC])?$|^(?<suitFirst>[SHDC])(?<rankLast>[A2-9TJQK])$/.exec(
    text.toUpperCase(),
  );
  if (!found?.[0]) return null;
  const { suitFirst, rankLast, rank = rankLast, suit = suitFirst } = found.groups;
  return (card) => card !== "JK" && (!rank || card[0] === rank) && (!suit || card[1] === suit);
}
