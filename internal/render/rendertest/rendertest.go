// Package rendertest holds the pages that rendering is tested on. Their React
// and Vue come from npm.
package rendertest

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/galateo-crawler/galateo/internal/npmtest"
	"github.com/galateo-crawler/galateo/internal/shareddata"
)

// OnlyLoopback lets no name resolve, so a test's own browser reaches nothing but the test's servers.
var OnlyLoopback = chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.*")

// Chromium returns the program's path, and skips the test without one.
func Chromium(tb testing.TB) string {
	tb.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		shareddata.Missing(tb, "chromium on PATH")
	}
	return program
}

// Frameworks returns the scripts that ReactPage and VuePage load, by path.
func Frameworks(tb testing.TB) (scripts map[string]string) {
	tb.Helper()
	_, thisFile, _, _ := runtime.Caller(0)
	npmtest.Run(tb, filepath.Join(filepath.Dir(thisFile), "bundles.mjs"), map[string]string{
		"/react.js":     "react/umd/react.production.min.js",
		"/react-dom.js": "react-dom/umd/react-dom.production.min.js",
		"/vue.js":       "vue/dist/vue.esm-browser.prod.js",
	}, &scripts)
	return scripts
}

// ReactPage shows the plans that /api/plans lists, as [{"name": …, "price": …}], and has no markup.
const ReactPage = `<!doctype html><html lang="de"><title>Abos</title><div id="root"></div>
<script src="/react.js"></script><script src="/react-dom.js"></script>
<script>
const h = React.createElement;
function Plans() {
  const [plans, setPlans] = React.useState([]);
  React.useEffect(() => { fetch('/api/plans').then(r => r.json()).then(setPlans) }, []);
  return h('main', null, h('h1', null, 'Unsere Abos'), plans.map(plan =>
    h('section', {className: 'plan', key: plan.name}, h('h2', null, plan.name), h('p', {className: 'price'}, 'CHF ' + plan.price + ' pro Monat'))));
}
ReactDOM.createRoot(document.getElementById('root')).render(h(Plans));
</script>`

// VuePage adds JSON-LD for the product at /api/product, {"name": …, "price": …}. Its request busts caches.
const VuePage = `<!doctype html><html lang="de"><title>Angebot</title><div id="app"></div>
<script type="module">
import {createApp} from '/vue.js';
createApp({
  data: () => ({product: null}),
  template: '<h1 v-if="product">{{ product.name }}</h1>',
  async mounted() {
    const {name, price} = this.product = await (await fetch('/api/product?t=' + Date.now() + '&r=' + Math.random())).json();
    const markup = Object.assign(document.createElement('script'), {type: 'application/ld+json'});
    markup.textContent = JSON.stringify({'@context': 'https://schema.org', '@type': 'Product', name,
      offers: {'@type': 'Offer', price, priceCurrency: 'CHF'}});
    document.head.append(markup);
  },
}).mount('#app');
</script>`
