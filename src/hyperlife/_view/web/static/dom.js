export const $ = (id) => document.getElementById(id);

/** Users' text only ever goes in as text. */
export function setText(id, text) {
  const element = $(id);
  if (element.textContent !== text) element.textContent = text;
}

export function press(buttons, isPressed) {
  for (const button of buttons) button.ariaPressed = isPressed(button.dataset);
}
