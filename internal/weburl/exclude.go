package weburl

import (
	"path"
	"strings"
)

// DefaultExclude holds patterns for links that act or sign in. They match whole
// path segments at any depth: /de/cart and /cart.php, but not /cartoons.
var DefaultExclude = []string{
	"add-to-cart^", "add_to_cart^", "addtocart^", "add_to_wishlist^", "remove_item=",
	"action=login^", "action=logout^", "action=register^", "*/wp-login^", "*/wp-admin^",
	"*/cart^", "*/checkout^", "*/login^", "*/log-in^", "*/signin^", "*/sign-in^", "*/sign_in^",
	"*/logout^", "*/log-out^", "*/signout^", "*/sign-out^", "*/sign_out^", "*/customer-logout^",
	"*/register^", "*/signup^", "*/sign-up^", "*/sign_up^", "*/unsubscribe^",
	"*/warenkorb^", "*/kasse^", "*/anmelden^", "*/abmelden^", "*/registrieren^",
	"*/panier^", "*/connexion^", "*/se-connecter^", "*/deconnexion^", "*/déconnexion^", "*/inscription^",
	"*/carrello^", "*/cassa^", "*/accedi^", "*/esci^", "*/registrati^",
}

var assetExtensions = func() map[string]bool {
	set := map[string]bool{}
	for _, extension := range strings.Fields(`
		avif bmp eps gif heic ico jpeg jpg png psd svg tif tiff webp
		aac avi flac flv m4a m4v mkv mov mp3 mp4 mpeg mpg ogg ogv opus wav webm wmv
		7z apk bz2 dmg exe gz iso msi rar tar tgz xz zip zst
		doc docx epub ics odp ods odt pdf ppt pptx vcf xls xlsx
		css js mjs wasm eot otf ttf woff woff2`) {
		set["."+extension] = true
	}
	return set
}()

// LooksLikeAsset reports whether the file extension is that of an image, a
// recording, an archive, an office document, a style sheet, a script or a font.
func (u URL) LooksLikeAsset() bool {
	return assetExtensions[strings.ToLower(path.Ext(u.Path()))]
}
