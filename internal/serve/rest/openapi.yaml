openapi: 3.1.0
info:
  title: skillctl
  version: "1"
  description: |
    Served under /api by `skillctl serve --http`, only while SKILLCTL_API_TOKEN or SKILLCTL_READ_TOKEN is set.
    The read token, and any token under --read-only, gets 403 except from GET below /api/skills and /api/search.
    Answers have the JSON that the matching command prints with --json.
servers:
  - url: http://127.0.0.1:3000
security:
  - token: []

paths:
  /api/mcp/clients:
    get:
      operationId: listClients
      summary: List the MCP servers, with their connections
      responses:
        "200": {$ref: "#/components/responses/Clients"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createClient
      summary: Add an MCP server
      description: It needs a `key`, and a `command` or a `url`. A running gateway starts it at once.
      requestBody: {$ref: "#/components/requestBodies/ClientFields"}
      responses:
        "201": {$ref: "#/components/responses/ClientChanges"}
        default: {$ref: "#/components/responses/Failure"}
  /api/mcp/clients/{key}:
    parameters:
      - $ref: "#/components/parameters/key"
    get:
      operationId: getClient
      summary: Show one MCP server
      responses:
        "200": {$ref: "#/components/responses/Client"}
        default: {$ref: "#/components/responses/Failure"}
    put:
      operationId: updateClient
      summary: Change an MCP server
      description: |
        A field that is left out stays as it is; `args`, `env` and `headers` are replaced whole.
        A masked value that is sent back unchanged keeps its secret.
      requestBody: {$ref: "#/components/requestBodies/ClientFields"}
      responses:
        "200": {$ref: "#/components/responses/ClientChanges"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteClient
      summary: Remove an MCP server
      responses:
        "200": {$ref: "#/components/responses/ClientChanges"}
        default: {$ref: "#/components/responses/Failure"}
  /api/mcp/clients/{key}/toggle:
    parameters:
      - $ref: "#/components/parameters/key"
    post:
      operationId: toggleClient
      summary: Switch an MCP server off if it is on, and on if it is off
      responses:
        "200": {$ref: "#/components/responses/ClientChanges"}
        default: {$ref: "#/components/responses/Failure"}

  /api/skills:
    get:
      operationId: listSkills
      summary: List the skills
      parameters:
        - {name: active, in: query, description: Only enabled skills, schema: {type: boolean}}
      responses:
        "200": {$ref: "#/components/responses/Skills"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createSkill
      summary: Add a hand-written skill
      requestBody: {$ref: "#/components/requestBodies/NewSkill"}
      responses:
        "201": {$ref: "#/components/responses/SkillChanges"}
        default: {$ref: "#/components/responses/Failure"}
  /api/skills/install:
    post:
      operationId: installSkills
      summary: Install skills from a remote address
      requestBody: {$ref: "#/components/requestBodies/Installation"}
      responses:
        "200": {$ref: "#/components/responses/SkillChanges"}
        default: {$ref: "#/components/responses/Failure"}
  /api/skills/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: showSkill
      summary: Show a skill, with the list of its files
      parameters:
        - {name: section, in: query, schema: {type: string, enum: [metadata, summary, full], default: summary}}
      responses:
        "200": {$ref: "#/components/responses/Shown"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteSkill
      summary: Remove a skill; `skillctl undo` brings it back
      parameters:
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/force"
      responses:
        "200": {$ref: "#/components/responses/SkillChanges"}
        default: {$ref: "#/components/responses/Failure"}
  /api/skills/{name}/enable:
    parameters:
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/agent"
      - $ref: "#/components/parameters/force"
    post:
      operationId: enableSkill
      summary: Show a skill to the agents
      responses:
        "200": {$ref: "#/components/responses/SkillChanges"}
        default: {$ref: "#/components/responses/Failure"}
  /api/skills/{name}/disable:
    parameters:
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/agent"
      - $ref: "#/components/parameters/force"
    post:
      operationId: disableSkill
      summary: Hide a skill from the agents
      responses:
        "200": {$ref: "#/components/responses/SkillChanges"}
        default: {$ref: "#/components/responses/Failure"}
  /api/skills/{name}/files/{path}:
    parameters:
      - $ref: "#/components/parameters/name"
      - {name: path, in: path, required: true, description: Its slashes may be escaped or not, schema: {type: string}}
    get:
      operationId: readFile
      summary: Read one file of a skill
      responses:
        "200": {$ref: "#/components/responses/File"}
        default: {$ref: "#/components/responses/Failure"}

  /api/search:
    get:
      operationId: search
      summary: Search for skills
      parameters:
        - {name: q, in: query, description: Needed unless a category or risk is given, schema: {type: string}}
        - {name: local, in: query, description: Ask no hub, schema: {type: boolean}}
        - {name: hub, in: query, description: Ask only these hubs, schema: {type: array, items: {type: string}}}
        - {name: category, in: query, schema: {type: string}}
        - {name: risk, in: query, description: The risk that a skill declares, schema: {type: string}}
        - {name: limit, in: query, description: 0 is no limit, schema: {type: integer, minimum: 0, default: 10}}
        - {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
      responses:
        "200": {$ref: "#/components/responses/SearchResults"}
        default: {$ref: "#/components/responses/Failure"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The value of SKILLCTL_API_TOKEN or SKILLCTL_READ_TOKEN}

  parameters:
    key: {name: key, in: path, required: true, schema: {type: string}}
    name: {name: name, in: path, required: true, schema: {type: string}}
    agent: {name: agent, in: query, description: Only for these agents, schema: {type: array, items: {type: string}}}
    force: {name: force, in: query, description: Move edits that are in the way to the history, schema: {type: boolean}}

  requestBodies:
    ClientFields:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/ClientFields"}}}
    NewSkill:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/NewSkill"}}}
    Installation:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/Installation"}}}

  responses:
    Client:
      description: The server
      content: {application/json: {schema: {$ref: "#/components/schemas/Client"}}}
    Clients:
      description: The servers, by key
      content: {application/json: {schema: {$ref: "#/components/schemas/Clients"}}}
    ClientChanges:
      description: What changed, and the server unless it was removed
      content: {application/json: {schema: {$ref: "#/components/schemas/ClientChanges"}}}
    Skills:
      description: The skills, by name
      content: {application/json: {schema: {$ref: "#/components/schemas/Skills"}}}
    SkillChanges:
      description: What changed
      content: {application/json: {schema: {$ref: "#/components/schemas/SkillChanges"}}}
    Shown:
      description: The skill
      content: {application/json: {schema: {$ref: "#/components/schemas/Shown"}}}
    File:
      description: The file
      content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}
    SearchResults:
      description: One page of results, best first
      content: {application/json: {schema: {$ref: "#/components/schemas/SearchResults"}}}
    Failure:
      description: |
        400 wrong input; 401 no or wrong token; 404 not found; 409 refused, so that nothing is lost or risked;
        413 a body over 4 MiB; 500 a disk failure; 502 a hub failed or refused.
      content: {application/json: {schema: {$ref: "#/components/schemas/Failure"}}}

  schemas:
    Abilities:
      type: object
      description: What a skill can do; an empty list is left out
      properties:
        hooks: {$ref: "#/components/schemas/Words"}
        commands: {$ref: "#/components/schemas/Words"}
        allowed_tools: {$ref: "#/components/schemas/Words"}
        scripts: {$ref: "#/components/schemas/Words"}
        hosts: {$ref: "#/components/schemas/Words"}
        variables: {$ref: "#/components/schemas/Words"}
        unread: {$ref: "#/components/schemas/Words"}
    Words: {type: array, items: {type: string}}
    Values: {type: object, additionalProperties: {type: string}}
    Transport: {type: string, enum: [stdio, streamable_http, sse]}
    Scope: {type: string, enum: [user, project]}

    Error:
      type: object
      required: [code, message, hint]
      properties:
        code:
          type: string
          enum: [not_found, invalid, stale_lock, integrity, io, usage, edited, conflict, name_taken, risky, policy, choice_needed, network, auth, rate_limited]
        message: {type: string}
        hint: {type: string}
    Failure:
      type: object
      required: [error]
      properties:
        error: {$ref: "#/components/schemas/Error"}
        changes: {type: array, description: What was done or skipped beside the failure, items: {$ref: "#/components/schemas/SkillChange"}}
        unchanged: {$ref: "#/components/schemas/Words"}
        warnings: {$ref: "#/components/schemas/Words"}
        scope: {$ref: "#/components/schemas/Scope"}
        workspace: {type: string}

    Client:
      type: object
      description: The values of `env` and `headers` are masked, and so are credentials in `args` and `url`.
      required: [key, name, description, enabled, transport, command, args, env, cwd, url, headers, connection]
      properties:
        key: {type: string}
        name: {type: string}
        description: {type: string}
        enabled: {type: boolean}
        transport: {type: string}
        command: {type: string}
        args: {$ref: "#/components/schemas/Words"}
        env: {$ref: "#/components/schemas/Values"}
        cwd: {type: string}
        url: {type: string}
        headers: {$ref: "#/components/schemas/Values"}
        awaits: {type: string, description: The unset variable that keeps the entry off}
        problem: {type: string, description: What is wrong with the entry as it is written}
        connection:
          type: object
          required: [state, tools]
          properties:
            state:
              type: string
              description: An enabled server is `stopped` where `serve` runs without --gateway.
              enum: [disabled, stopped, connecting, connected, restarting, failed]
            tools: {type: integer}
            error: {$ref: "#/components/schemas/Error"}
    Clients:
      type: object
      required: [clients]
      properties:
        clients: {type: array, items: {$ref: "#/components/schemas/Client"}}
    ClientFields:
      type: object
      properties:
        key: {type: string}
        name: {type: string}
        description: {type: string}
        enabled: {type: boolean}
        transport: {$ref: "#/components/schemas/Transport"}
        command: {type: string}
        args: {$ref: "#/components/schemas/Words"}
        env: {$ref: "#/components/schemas/Values"}
        cwd: {type: string}
        url: {type: string}
        headers: {$ref: "#/components/schemas/Values"}
        awaits: {description: Ignored}
        problem: {description: Ignored}
        connection: {description: Ignored}
    ClientChanges:
      type: object
      required: [changes, warnings]
      properties:
        changes:
          type: array
          items:
            type: object
            required: [key, action]
            properties:
              key: {type: string}
              action: {type: string, enum: [add, update, remove, enable, disable, skip]}
        warnings: {$ref: "#/components/schemas/Words"}
        client: {$ref: "#/components/schemas/Client"}

    Skills:
      type: object
      required: [skills, warnings]
      properties:
        skills:
          type: array
          items:
            type: object
            required: [name, description, tier, scope, enabled, path, source, resolved, agents]
            properties:
              name: {type: string}
              description: {type: string}
              tier: {type: string, enum: [builtin, customized]}
              scope: {$ref: "#/components/schemas/Scope"}
              enabled: {type: boolean}
              edited: {type: boolean}
              missing: {type: boolean}
              untracked: {type: boolean}
              on_demand: {type: boolean}
              collection: {type: string}
              needed_by: {$ref: "#/components/schemas/Words"}
              version: {type: string}
              license: {type: string}
              signer: {type: string}
              digest: {type: string}
              accepted: {$ref: "#/components/schemas/Words"}
              shadowed: {type: boolean}
              path: {type: string}
              source: {type: string}
              resolved: {type: string}
              agents: {$ref: "#/components/schemas/Words"}
        warnings: {$ref: "#/components/schemas/Words"}
    NewSkill:
      type: object
      required: [content]
      properties:
        content: {type: string, description: The text of SKILL.md}
        name: {type: string, description: By default the name in the front matter}
        files: {$ref: "#/components/schemas/Values", description: The text of other files by path}
        agents: {$ref: "#/components/schemas/Words"}
        copy: {type: boolean}
        no_enable: {type: boolean}
        force: {type: boolean}
        allow_risky: {type: boolean}
    Installation:
      type: object
      description: The fields are the flags of `skillctl install`.
      required: [address]
      properties:
        address: {type: string, description: Neither a path nor a file URL nor a bare name}
        skills: {$ref: "#/components/schemas/Words"}
        all: {type: boolean}
        follow: {type: boolean}
        plugin: {type: string}
        deps: {type: boolean, description: Also install the skills that the chosen ones need}
        version: {type: string}
        as: {type: string}
        agents: {$ref: "#/components/schemas/Words"}
        copy: {type: boolean}
        no_enable: {type: boolean}
        force: {type: boolean}
        allow_risky: {type: boolean}
    SkillChange:
      type: object
      required: [skill, action]
      properties:
        skill: {type: string}
        action: {type: string, enum: [install, update, remove, enable, disable, repair, skip]}
        source: {type: string}
        resolved: {type: string}
        previous: {type: string}
        tag: {type: string}
        previous_tag: {type: string}
        new_abilities: {$ref: "#/components/schemas/Abilities"}
        collection: {type: string}
        files: {type: integer}
        agents: {$ref: "#/components/schemas/Words"}
        paths: {$ref: "#/components/schemas/Words"}
        message: {type: string}
        code: {type: string}
        hint: {type: string}
    SkillChanges:
      type: object
      required: [changes, warnings, scope, workspace]
      properties:
        changes: {type: array, items: {$ref: "#/components/schemas/SkillChange"}}
        unchanged: {$ref: "#/components/schemas/Words"}
        warnings: {$ref: "#/components/schemas/Words"}
        scope: {$ref: "#/components/schemas/Scope"}
        workspace: {type: string}
    File:
      type: object
      required: [name, file, encoding, content]
      properties:
        name: {type: string}
        file: {type: string}
        encoding: {type: string, enum: [utf-8, base64]}
        content: {type: string}

    Found:
      type: object
      required: [name, slug, description, source, path, category, tags, risk, installed, enabled]
      properties:
        name: {type: string}
        slug: {type: string, description: What the other routes take as a name; empty for a skill that is only on a hub}
        description: {type: string}
        source: {type: string, description: An address to install it from}
        path: {type: string}
        category: {type: string}
        tags: {$ref: "#/components/schemas/Words"}
        risk: {type: string}
        installed: {type: boolean}
        enabled: {type: boolean}
        tier: {type: string, enum: [builtin, customized]}
        scope: {$ref: "#/components/schemas/Scope"}
        catalog: {type: string}
        owner: {type: string}
        plugin: {type: boolean, description: "Set for a plugin of a catalog, whose source is PLUGIN@CATALOG."}
    Shown:
      allOf: [{$ref: "#/components/schemas/Found"}]
      required: [metadata, files, size, section, related, warnings]
      properties:
        resolved: {type: string}
        metadata: {type: object, description: The front matter}
        files: {$ref: "#/components/schemas/Words"}
        size: {type: integer}
        abilities: {$ref: "#/components/schemas/Abilities"}
        partial: {type: boolean, description: Only SKILL.md has been downloaded so far}
        section: {type: string}
        body: {type: string}
        truncated: {type: boolean}
        related: {type: array, items: {$ref: "#/components/schemas/Found"}}
        warnings: {$ref: "#/components/schemas/Words"}
    SearchResults:
      type: object
      required: [results, total, warnings]
      properties:
        results:
          type: array
          items:
            allOf: [{$ref: "#/components/schemas/Found"}]
            required: [score]
            properties:
              score: {type: number}
              hubs: {$ref: "#/components/schemas/Words"}
              installs: {type: integer}
              stars: {type: integer}
        total: {type: integer}
        corrections:
          type: array
          description: Words that no skill has, and what was searched for instead
          items:
            type: object
            properties:
              from: {type: string}
              to: {type: string}
        warnings: {$ref: "#/components/schemas/Words"}
