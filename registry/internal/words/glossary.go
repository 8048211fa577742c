package words

import (
	"strings"
	"sync"
)

// English is the English for a Chinese word of the trade, or "". Few skills
// are written in Chinese, so this is how a Chinese query reaches the rest.
func English(word string) string { return glossary()[word] }

var glossary = sync.OnceValue(func() map[string]string {
	english := map[string]string{}
	for entry := range strings.FieldsSeq(`
		测试:test 调试:debug 部署:deploy 安装:install 配置:configure 构建:build 发布:release 迁移:migrate
		重构:refactor 审查:review 审计:audit 优化:optimize 性能:performance 安全:security 监控:monitor 日志:log
		代码:code 脚本:script 接口:api 架构:architecture 设计:design 组件:component 框架:framework 依赖:dependency
		前端:frontend 后端:backend 容器:container 集群:cluster 缓存:cache 网络:network 认证:authentication 异步:async
		数据:data 分析:analysis 查询:query 搜索:search 模型:model 训练:training 图表:chart 统计:statistics
		文档:document 翻译:translate 论文:paper 报告:report 图片:image 视频:video 音频:audio 语音:speech
		提交:commit 分支:branch 插件:plugin 技能:skill 爬虫:scraping 支付:payment 营销:marketing 游戏:game`) {
		chinese, word, _ := strings.Cut(entry, ":")
		english[chinese] = word
	}
	return english
})
