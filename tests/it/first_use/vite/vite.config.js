export default { base: "/app/" };
