export const word = "three";
