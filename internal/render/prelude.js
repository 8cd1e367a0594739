// Runs in the page's own world before its scripts. It makes a page ask for the same URLs each time it is rendered.
// Nothing here is a guard: a page that undoes it only harms itself.
(start, seed) => {
  // The clock moves in whole seconds, so the order in which responses come does not show in a timestamp.
  // It also moves for a script that keeps asking, which would otherwise wait for ever.
  const RealDate = Date, origin = RealDate.now();
  let readings = 0;
  const now = () => start + 1000 * (Math.floor((RealDate.now() - origin) / 1000) + Math.floor(++readings / 1e6));
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct: (target, args, subclass) => Reflect.construct(target, args.length ? args : [now()], subclass),
    get: (target, key) => key === 'now' ? now : target[key],
  });

  // A 32-bit xorshift generator.
  let state = seed | 1;
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state >>> 0;
  };
  Math.random = () => next() / 2 ** 32;
  Crypto.prototype.getRandomValues = array => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    bytes.forEach((_, i) => bytes[i] = next() >>> 24);
    return array;
  };
  Crypto.prototype.randomUUID = () => 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, () => (next() >>> 28).toString(16));

  // Frames are drawn by the real clock, on which the page's seconds pass in an instant. So timers stand in for them.
  const later = setTimeout.bind(globalThis);
  globalThis.requestAnimationFrame = callback => later(() => callback(performance.now()), 50);
  globalThis.requestIdleCallback = callback => later(() => callback({didTimeout: false, timeRemaining: () => 50}), 50);
  globalThis.cancelAnimationFrame = globalThis.cancelIdleCallback = clearTimeout.bind(globalThis);

  // Each element comes into view once, as for a visitor who scrolls to the end of what was there in the first second.
  // What is added later does not, or an endless list would be read to its end.
  globalThis.IntersectionObserver = class extends IntersectionObserver {
    #callback;
    #watched = new Set();
    constructor(callback, options) {
      super(() => {}, options);
      this.#callback = callback;
    }
    observe(target) {
      if (this.#watched.has(target) || RealDate.now() - origin > 1000) return;
      this.#watched.add(target);
      later(() => {
        if (!this.#watched.has(target)) return;
        const box = target.getBoundingClientRect();
        this.#callback([{
          target, time: performance.now(), isIntersecting: true, intersectionRatio: 1,
          boundingClientRect: box, intersectionRect: box, rootBounds: box,
        }], this);
      }, 400);
    }
    unobserve(target) { this.#watched.delete(target); }
    disconnect() { this.#watched.clear(); }
  };
}
