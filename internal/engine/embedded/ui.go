package embedded

import (
	"io/fs"
	"net"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	uiconfig "github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/csrf"
	"github.com/temporalio/ui-server/v2/server/route"
	"github.com/temporalio/ui-server/v2/ui"
	"go.temporal.io/sdk/client"

	"github.com/galateo-crawler/galateo/internal/web"
)

// serveUI puts Temporal's UI together from its routes, since its own server takes
// no middleware and answers to any name.
func serveUI(ports Ports) (*http.Server, error) {
	settings, err := uiconfig.NewConfigProviderWithRefresh(&uiconfig.Config{
		TemporalGRPCAddress: ports.Address(), Host: loopback, Port: ports.UI, EnableUI: true, DefaultNamespace: client.DefaultNamespace,
		DisableNewsFetch: true,
	})
	if err != nil {
		return nil, err
	}
	const overTLS = false
	routes := echo.New()
	routes.Use(middleware.Secure(), csrf.EnsureTokenCookie(overTLS), middleware.CSRFWithConfig(csrf.MiddlewareConfig(settings, overTLS)))
	route.SetHealthRoute(routes)
	route.SetRenderRoute(routes, "")
	assets, err := ui.Assets()
	if err == nil {
		assets, err = fs.Sub(assets, "local")
	}
	if err == nil {
		err = route.SetAPIRoutes(routes, settings, nil)
	}
	if err == nil {
		err = route.SetUIRoutes(routes, "", assets)
	}
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address(ports.UI))
	if err != nil {
		return nil, err
	}
	return web.Serve(listener, web.LoopbackOnly(routes, "The Temporal UI answers to localhost and loopback addresses only.")), nil
}
