<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>http://seeland.example/rides/wildbach</loc></url>
</urlset>
