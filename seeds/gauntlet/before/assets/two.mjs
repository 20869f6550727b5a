export const word = "two";
