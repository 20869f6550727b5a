/* exported ranInFrame, ranInSecondPage, ranOnLeaving, ranInFirstPage, neverRan */
// Ranges count these as JavaScript does: é 😀
function ranInFirstPage() {}
function ranInFrame() {}
function ranInSecondPage() {}
function ranOnLeaving() {}
function neverRan() {}
