// What an element's attributes and live state mean to a person: its states, where it leads, and what it sends.
// HTML's way to say a thing and ARIA's give the same fact, and a default gives none.
/* global wordSet, collapse, readAttribute, recordedValue, quoted, addressFact, elementAtFragment, referredTo, unshotColours */
/* exported factsOf */

const FIELD_ATTRIBUTES = "name required readonly placeholder minlength maxlength autocomplete dirname";
const SUBMITTER_ATTRIBUTES = "formmethod formenctype formtarget formnovalidate popovertargetaction";
const LINK_ATTRIBUTES = "download hreflang ping referrerpolicy type";
const MEDIA_ATTRIBUTES = "controls controlslist autoplay loop playsinline disablepictureinpicture";
/** The attributes that count as they are written. */
const COMMON_ATTRIBUTES = wordSet(`accesskey autofocus contenteditable draggable popover inputmode enterkeyhint autocapitalize autocorrect
  spellcheck itemscope itemtype itemprop itemid property typeof vocab resource`);
const ATTRIBUTES_OF_TAGS = new Map(Object.entries({
  a: LINK_ATTRIBUTES,
  area: `${LINK_ATTRIBUTES} shape coords`,
  form: "method enctype accept-charset autocomplete novalidate",
  input: `${FIELD_ATTRIBUTES} ${SUBMITTER_ATTRIBUTES} min max step pattern accept multiple capture webkitdirectory`,
  textarea: `${FIELD_ATTRIBUTES} wrap`,
  select: "name required multiple autocomplete",
  button: `${SUBMITTER_ATTRIBUTES} name command`,
  progress: "value max",
  meter: "value min max low high optimum",
  audio: MEDIA_ATTRIBUTES,
  video: MEDIA_ATTRIBUTES,
  track: "kind srclang label default",
  iframe: "allow allowfullscreen referrerpolicy",
  dialog: "closedby",
  ol: "start reversed type",
  li: "value",
  td: "colspan rowspan",
  th: "colspan rowspan abbr",
  time: "datetime",
  data: "value",
  meta: "content",
  ...Object.fromEntries(["blockquote", "q", "ins", "del"].map((tag) => [tag, "cite datetime"])),
}).map(([tag, names]) => [tag, wordSet(names)]));
const BOOLEAN_ATTRIBUTES = wordSet(`autofocus itemscope required readonly formnovalidate novalidate multiple webkitdirectory controls autoplay loop
  playsinline disablepictureinpicture default allowfullscreen reversed`);
const KEYWORD_ATTRIBUTES = wordSet("method formmethod enctype formenctype autocomplete contenteditable draggable popover spellcheck wrap inputmode");
const DEFAULT_FACTS = wordSet(`method=get enctype=application/x-www-form-urlencoded colspan=1 rowspan=1 start=1 wrap=soft autocomplete=on
  draggable=auto popovertargetaction=toggle live=off sort=none autocomplete=none atomic=false busy=false checked=false current=false
  disabled=false haspopup=false invalid=false modal=false multiline=false multiselectable=false readonly=false required=false selected=false`);
/** Facts that a role has by itself. */
const FACTS_OF_ROLES = wordSet(`alert:live=assertive alert:atomic=true status:live=polite status:atomic=true log:live=polite
  combobox:haspopup=listbox separator:orientation=horizontal slider:orientation=horizontal tablist:orientation=horizontal
  toolbar:orientation=horizontal listbox:orientation=vertical menu:orientation=vertical`);
/** These go into the name, the description and the context. */
const ARIA_TOLD_ELSEWHERE = wordSet("label labelledby describedby description hidden");
const ARIA_SYNONYMS = new Map(Object.entries({ valuenow: "value", valuemin: "min", valuemax: "max", autocomplete: "suggests" }));
const TYING_ATTRIBUTES = wordSet(`aria-activedescendant aria-controls aria-details aria-errormessage aria-flowto aria-owns
  headers list popovertarget commandfor interestfor itemref`);

/**
 * @param {Element} element
 * @param {string | undefined} role
 */
function writtenFacts(element, role) {
  /** @type {Facts} */
  const facts = {};
  const ofTag = ATTRIBUTES_OF_TAGS.get(element.localName);
  for (const name of element.getAttributeNames()) {
    const isAria = name.startsWith("aria-");
    const key = isAria ? name.slice(5) : name;
    if (TYING_ATTRIBUTES.has(name) || (name === "for" && element.localName === "output")) {
      const tied = readAttribute(element, name) === "(ignored)" ? [] : referredTo(element, element.getAttribute(name));
      if (tied.length) facts[key] = tied;
    } else if (isAria ? !ARIA_TOLD_ELSEWHERE.has(key) : COMMON_ATTRIBUTES.has(name) || ofTag?.has(name)) {
      let value = readAttribute(element, name) ?? "";
      if (KEYWORD_ATTRIBUTES.has(name) || /^(true|false)$/i.test(value)) value = value.trim().toLowerCase();
      if (name === "aria-haspopup" && value === "true") value = "menu";
      if (DEFAULT_FACTS.has(`${key}=${value}`) || FACTS_OF_ROLES.has(`${role}:${key}=${value}`) || (!value && (isAria || name === "placeholder"))) continue;
      const isFlag = BOOLEAN_ATTRIBUTES.has(name) || !value || (value === "true" && (isAria || KEYWORD_ATTRIBUTES.has(name)));
      facts[(isAria && ARIA_SYNONYMS.get(key)) || key] = isFlag || quoted(value);
    }
  }
  return facts;
}

/**
 * Where a link's page or a form's answer opens.
 * @param {Element} element
 * @returns {Facts}
 */
function openingFacts(element) {
  const target = readAttribute(element, "target") ?? document.head?.querySelector("base[target]")?.getAttribute("target");
  const relations = wordSet(readAttribute(element, "rel")?.toLowerCase() ?? "");
  if (target === "_blank" || relations.has("noreferrer")) relations.delete("noopener");
  return { target: target !== "_self" && quoted(target), rel: quoted([...relations].sort().join(" ")) };
}

/**
 * @param {Element} link
 * @param {string} attribute
 * @returns {Facts}
 */
function linkFacts(link, attribute) {
  const address = readAttribute(link, attribute);
  const place = address === "(ignored)" ? undefined : elementAtFragment(link.getAttribute(attribute) ?? "");
  return { ...openingFacts(link), to: place ? [place] : addressFact(link, attribute, link.hasAttribute("download") ? "download" : "link") };
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement | HTMLButtonElement} field
 * @returns {Facts}
 */
function fieldFacts(field) {
  const { form, type } = field;
  const isButton = /^(button|submit|reset|image)$/.test(type);
  const isChoice = type === "checkbox" || type === "radio";
  const hasValue = isButton ? field.hasAttribute("name") : !/^(file|select)/.test(type) && !(isChoice && field.value === "on");
  // Outside a form a button submits nothing. Of other types, the role says all.
  const typeCounts = isButton ? form && type !== "button" : !isChoice && !/^(text|textarea|select)/.test(type);
  return {
    type: typeCounts && quoted(type),
    ...(hasValue && { value: quoted(recordedValue(field, "value", field.value)) }),
    ...(field instanceof HTMLInputElement && isChoice && { checked: field.indeterminate ? quoted("mixed") : field.checked }),
    ...(type === "textarea" && { multiline: true }),
    files: field instanceof HTMLInputElement && quoted([...(field.files ?? [])].map((file) => file.name).join(", ")),
    error: field.validity.customError && quoted(field.validationMessage),
    form: (typeCounts || !isButton) && form !== field.closest("form") && (form ? [form] : quoted("none")),
    formaction: addressFact(field, "formaction", "link"),
  };
}

/**
 * @param {Element} element
 * @returns {Facts}
 */
function nativeFacts(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return fieldFacts(element);
  if (element instanceof HTMLSelectElement || element instanceof HTMLButtonElement) return fieldFacts(element);
  if (element instanceof HTMLOptionElement) {
    return { selected: element.selected, value: element.value !== element.text && (quoted(readAttribute(element, "value")) ?? '""') };
  }
  if (element instanceof HTMLMediaElement) return { muted: element.muted };
  switch (element.localName) {
    case "a":
    case "area":
    case "link": {
      const attribute = ["href", "xlink:href"].find((name) => element.hasAttribute(name));
      return attribute ? linkFacts(element, attribute) : {};
    }
    case "form":
      return { ...openingFacts(element), action: element.getAttribute("action") && addressFact(element, "action", "link") };
    case "frame":
    case "iframe": {
      const allowed = readAttribute(element, "sandbox");
      const sandbox = allowed !== null && (quoted([...wordSet(allowed)].sort().join(" ")) ?? true);
      // Where its page has loaded, that page's lines say what it shows.
      const hasLoaded = element.hasAttribute("srcdoc") || /** @type {HTMLIFrameElement} */ (element).contentDocument?.URL.startsWith("http");
      return { sandbox, to: !hasLoaded && addressFact(element, "src", "link") };
    }
    case "img": {
      const name = element.getAttribute("usemap")?.slice(1);
      const map = name && [...element.ownerDocument.getElementsByTagName("map")].find((other) => other.name === name || other.id === name);
      return map ? { map: [map] } : {};
    }
    case "summary":
      return { expanded: element.parentElement?.hasAttribute("open") || quoted("false") };
    case "dialog":
      return element.matches(":modal") ? { modal: true } : {};
    default:
      return {};
  }
}

/**
 * @param {Element} element
 * @param {string | undefined} role
 * @param {Element | undefined} focused
 * @returns {Facts}
 */
function factsOf(element, role, focused) {
  const facts = { ...writtenFacts(element, role), ...nativeFacts(element) };
  if (role === "heading") facts.level ??= quoted(/^h[1-6]$/.test(element.localName) ? element.localName[1] : 2);
  if (role && element.matches(":disabled")) facts.disabled = true;
  if (element.hasAttribute("title")) facts.tooltip = quoted(collapse(readAttribute(element, "title") ?? ""));
  if (element === focused) Object.assign(facts, { focused: true, caret: quoted(unshotColours(element).caret) });
  return facts;
}
