export const $ = (id) => document.getElementById(id);

export const element = (tag, properties = {}, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

/** Users' text only ever goes in as text. */
export function setText(id, text) {
  const target = $(id);
  if (target.textContent !== text) target.textContent = text;
}

export function press(buttons, isPressed) {
  for (const button of buttons) button.ariaPressed = isPressed(button.dataset);
}

/** A browser may be set to refuse all storage, and then nothing is remembered. */
export function remembered(storage, name, value) {
  try {
    if (value !== undefined) window[storage].setItem(name, value);
    return window[storage].getItem(name);
  } catch {
    return null;
  }
}
