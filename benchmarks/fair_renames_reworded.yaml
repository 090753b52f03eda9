# Model-written, in the form of fair_renames.yaml, and harder. The servers are those of the tool
# lists that real_tool_lists.py takes. Each tool is described anew, as a maker of it would.
Azure MCP:
  run-azure-code: {name: execute_script, description: Execute a JavaScript snippet against the cloud SDK., arguments: {reasoning: rationale, code: script, tenantId: directory_id, subscriptionId: subscription}}
  list-tenants: {name: show_directories, description: Return the tenants that the account can reach., arguments: {}}
  select-tenant: {name: switch_context, description: Choose the tenant and subscription for later calls., arguments: {tenantId: tenant, subscriptionId: sub_id}}
  list-resource-groups: {name: groups, description: Enumerate the resource groups., arguments: {}}
  get-resource-details: {name: describe_item, description: Look up one resource., arguments: {resourceId: id}}
  create-resource-group: {name: new_group, description: Make a group to hold resources., arguments: {name: group_name, location: region, tags: labels}}
CoinGecko MCP Server:
  coingecko_price: {name: quote, description: What some coins cost right now., arguments: {ids: coins, vs_currencies: quote_currencies, include_market_cap: with_capitalisation, include_24hr_vol: with_volume, include_24hr_change: with_daily_move}}
  coingecko_list: {name: all_tokens, description: Every known cryptocurrency., arguments: {include_platform: show_chains}}
  coingecko_coin_data: {name: token_details, description: Full market information about one coin., arguments: {id: coin, vs_currencies: fiat}}
  coingecko_trending: {name: popular_today, description: The most searched coins of the day., arguments: {}}
Google News and Trends:
  get_news_by_keyword: {name: search_articles, description: Search the news for a phrase., arguments: {keyword: query, period: days, max_results: limit, full_data: detailed, summarize: with_summary}}
  get_news_by_location: {name: local_stories, description: News about a city or country., arguments: {location: place, period: lookback_days, max_results: count, full_data: all_fields, summarize: add_abstract}}
  get_news_by_topic: {name: section_articles, description: News in a category such as business or sports., arguments: {topic: category, period: days_back, max_results: top_k, full_data: complete, summarize: summary}}
  get_top_news: {name: headlines, description: The leading stories of the moment., arguments: {period: window, max_results: n, full_data: verbose, summarize: condense}}
  get_trending_terms: {name: popular_searches, description: What people in a region search for., arguments: {geo: country, full_data: detailed}}
MCP Server Semgrep:
  scan_directory: {name: check_folder, description: Run static analysis over a source tree., arguments: {path: folder, config: ruleset}}
  list_rules: {name: available_checks, description: Show the rules that can be used., arguments: {language: lang}}
  analyze_results: {name: summarise_findings, description: Give statistics on a saved report., arguments: {results_file: report}}
  create_rule: {name: write_check, description: Save a custom rule to a file., arguments: {output_path: destination, pattern: match_expression, language: lang, message: text, severity: level, id: rule_name}}
  filter_results: {name: narrow_findings, description: Keep only the findings that meet some conditions., arguments: {results_file: report, severity: level, rule_id: check, path_pattern: file_regex, language: lang, message_pattern: text_regex}}
  export_results: {name: convert_report, description: "Write findings as JSON, SARIF or text.", arguments: {results_file: source, output_file: destination, format: kind}}
  compare_results: {name: diff_reports, description: Show what changed between two scans., arguments: {old_results: baseline, new_results: current}}
SSH Server:
  ssh_exec: {name: run_remote, description: Run a shell command on another machine., arguments: {host: server, command: cmd, username: login, privateKeyPath: identity_file}}
  add_credential: {name: save_login, description: Remember how to connect to a machine., arguments: {name: alias, host: address, username: user, privateKeyPath: key_file}}
  list_credentials: {name: saved_logins, description: Show the remembered connections., arguments: {}}
  remove_credential: {name: forget_login, description: Delete a remembered connection., arguments: {name: alias}}
  rsync_copy: {name: transfer, description: Upload or download files., arguments: {credentialName: login_alias, localPath: here, remotePath: server_path, direction: mode}}
Markdown Downloader:
  download_markdown: {name: save_page, description: Fetch a web page and store it as Markdown., arguments: {url: link, subdirectory: folder}}
  list_downloaded_files: {name: saved_pages, description: Show the pages that were stored., arguments: {subdirectory: folder}}
  set_download_directory: {name: change_root, description: Choose where pages are stored., arguments: {directory: path}}
  get_download_directory: {name: current_root, description: Tell where pages are stored., arguments: {}}
  create_subdirectory: {name: make_folder, description: Add a folder under the root., arguments: {name: folder_name}}
ArcGIS Location Services:
  get_basemap_tile: {name: map_image, description: Fetch one square of the map., arguments: {version: api_version, style_base: style_family, style_name: theme, row: tile_row, level: zoom, column: tile_col}}
  find_nearby_places: {name: search_around, description: Points of interest close to a position., arguments: {x: longitude, y: latitude, pageSize: limit, categories: types, radius: distance, includeDetails: detailed, detailsLimit: max_detailed}}
  geocode: {name: locate, description: Turn an address or a place name into coordinates., arguments: {singleLine: query, address: street_address, location: near, category: place_type, outFields: fields}}
  reverse_geocode: {name: address_at, description: The street address at a position., arguments: {location: point, outFields: fields}}
  get_directions: {name: route, description: Plan a drive through some places., arguments: {stops: waypoints}}
  get_elevation: {name: altitude, description: Height above sea level at a position., arguments: {lon: longitude, lat: latitude, coordinates: points, relativeTo: datum}}
