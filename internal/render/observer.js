// Runs in a world of its own, which the page's scripts cannot change.

// What the content security policy stops never becomes a request, so it is noted here.
const blocked = [];
const kinds = {'worker-src': 'worker', 'frame-src': 'frame', 'connect-src': 'socket', 'form-action': 'form'};
addEventListener('securitypolicyviolation', event => {
  const kind = kinds[event.effectiveDirective];
  if (event.isTrusted && kind && blocked.length < 100) blocked.push({url: event.blockedURI.slice(0, 1000), kind});
}, true);

// snapshot returns the page as a visitor sees it, and throws if that has more than limit characters.
function snapshot(limit) {
  const inert = new Document().implementation.createHTMLDocument(); // where no script or custom element runs
  const unstyled = new Set(['head', 'script', 'style', 'template', 'noscript', 'meta', 'link', 'svg']);

  // A form's controls shadow its properties, so these are read from the prototypes.
  const getter = (type, name) => Function.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
  const childNodes = getter(Node, 'childNodes'), shadowRoot = getter(Element, 'shadowRoot'), localName = getter(Element, 'localName');
  const style = getter(HTMLElement, 'style'), append = Function.call.bind(Node.prototype.appendChild);

  // Shadow trees are put in their hosts' place, with each slot filled. Markup that no slot takes still counts.
  const shown = element => {
    const root = shadowRoot(element);
    if (root) return [...root.childNodes, ...[...element.children].filter(c => !c.assignedSlot && c.matches('script, meta, link'))];
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length ? assigned : childNodes(element);
  };

  const copy = (node, styled) => {
    if (!(node instanceof Element)) return inert.importNode(node);
    const name = localName(node);
    const twin = inert.importNode(node, name === 'template');
    if (name === 'noscript') return twin; // its text is markup that no visitor with scripts sees
    styled &&= node instanceof HTMLElement && !unstyled.has(name);
    if (styled) {
      // Readers of the saved page load no style sheets, so they are told what is struck out or hidden.
      const computed = getComputedStyle(node);
      if (computed.textDecorationLine.includes('line-through')) style(twin).textDecoration = 'line-through';
      if (computed.display === 'none' && name !== 'html' && name !== 'body') {
        style(twin).display = 'none';
        styled = false;
      }
    }
    for (const child of shown(node)) append(twin, copy(child, styled));
    return twin;
  };

  const root = getter(Document, 'documentElement')(document);
  const html = '<!DOCTYPE html>' + (root ? copy(root, true).outerHTML : '');
  if (html.length > limit) throw new RangeError('the page is too large');
  return {html: html.toWellFormed(), blocked};
}
