// A slider that the wheel drags, and that snaps to the nearest slide. It starts at the slide in `data-start`.
const slider = document.querySelector("#slider");
const slides = slider.firstElementChild;
let [at, release] = [0, 0];

const slideTo = (place) => (slides.style.translate = `${-(at = place)}px`);
slider.style.overflow = "hidden";
slides.style.cssText = "display: grid; grid: 200px / auto-flow 100%";
slider.onwheel = ({ deltaX }) => {
  slideTo(at + deltaX);
  clearTimeout(release);
  release = setTimeout(() => slideTo(Math.max(0, Math.min(2, Math.round(at / innerWidth))) * innerWidth), 200);
};
slideTo(slider.dataset.start * innerWidth);
