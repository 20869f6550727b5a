// Chromium drops a video's new picture if the last one has yet to be drawn, and sends it again only when the video
// comes into view. So each leaves the view for a frame before a shot.
/* global liveIndex, overlap, viewportBox */
/* exported videosInView, hideVideos, showVideos */

const videos = liveIndex((element) => element instanceof HTMLVideoElement);
/** @type {Animation[]} */
const hidings = [];

function videosInView() {
  return [...videos().keys()].filter((video) => overlap(video.getBoundingClientRect(), viewportBox()));
}

/** The picture moves out of its box, which changes no layout, focus or hover. */
function hideVideos() {
  const away = { objectPosition: "1000000px 0", objectFit: "contain" };
  hidings.push(...videosInView().map((video) => video.animate([away, away], { fill: "both" })));
}

function showVideos() {
  for (const hiding of hidings.splice(0)) hiding.cancel();
}
