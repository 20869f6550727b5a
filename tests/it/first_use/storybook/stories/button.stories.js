import { expect } from "storybook/test";

export default { title: "Button" };

function button(label) {
  const element = document.createElement("button");
  element.textContent = label;
  element.onclick = () => (element.textContent = "Saved");
  return element;
}

export const Plain = { render: () => button("Cancel") };

export const Pressed = {
  render: () => button("Save"),
  async play({ canvas, userEvent }) {
    await new Promise((resolve) => setTimeout(resolve, 8000));
    await userEvent.click(canvas.getByRole("button"));
    await expect(canvas.getByRole("button")).toHaveTextContent("Saved");
  },
};

export const Throws = {
  render() {
    throw new Error("no theme was provided");
  },
};

export const FailsItsPlay = {
  render: () => button("Send"),
  play: ({ canvas }) => expect(canvas.getByRole("button")).toHaveTextContent("Sent"),
};
